import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { singleProcess } from '../../src/storage/index.js';
import { protectedWorkshop } from '../features/issuer.js';
import { cleanUp, failure, until } from '../support/servers.js';
import { clientOf } from './support.js';

describe("oauth(): a replica's status$, with a storage that has watch", () => {
  let host, ada, watchers;
  let replicaWith;

  beforeEach(async () => {
    host = await protectedWorkshop();
    const storage = singleProcess(new Map());
    const watch = (key, listener) => {
      const stop = storage.watch(key, listener);
      watchers++;
      return () => (watchers--, stop());
    };
    watchers = 0;
    ada = clientOf(host, storage);
    replicaWith = (connection, options) =>
      clientOf(host, { ...storage, watch }, options, connection);
  });
  afterEach(cleanUp);

  it('shows a sign-in and a sign-out without a call, and no refresh', async () => {
    const replica = replicaWith();
    await replica.page();
    const states = [];
    replica.mcp.async.status$.subscribe(({ shop }) => states.push(shop.state));
    await ada.signIn();
    await until(() => states.at(-1) === 'ready');
    host.expireTokens();
    await ada.call();
    await ada.shop.signOut();
    await until(() => replica.status().authorizationUrl);
    expect(states).to.eql(['failed', 'connecting', 'ready', 'reconnecting', 'failed']);
    expect(replica.status().authorizationUrl).to.equal(ada.status().authorizationUrl);
    expect(host.requestsTo('/register')).to.have.length(1);
  });

  it('watches once for all subscribers and only for them, and catches up', async () => {
    const replica = replicaWith();
    await replica.page();
    await ada.signIn();
    expect([watchers, replica.status().state]).to.eql([0, 'failed']);
    const subscriptions = [1, 2].map(() => replica.mcp.async.status$.subscribe());
    await until(() => replica.status().state === 'ready');
    expect(watchers).to.equal(1);
    subscriptions.forEach((each) => each.unsubscribe());
    expect(watchers).to.equal(0);

    const completed = replica.mcp.async.status$.forEach(() => undefined);
    await until(() => watchers === 1);
    await Promise.all([replica.mcp.close(), completed]);
    expect(watchers).to.equal(0);
  });

  it('wakes a sleeping connection for a sign-out, and not for a refresh', async () => {
    await ada.signIn();
    const replica = replicaWith({ idleMs: 20 });
    replica.mcp.async.status$.subscribe();
    await replica.call();
    await until(() => replica.status().state === 'idle');
    const states = [];
    replica.mcp.async.status$.subscribe(({ shop }) => states.push(shop.state));
    host.expireTokens();
    await ada.call();
    expect(states).to.eql(['idle']);
    await ada.shop.signOut();
    await until(() => replica.status().authorizationUrl);
    expect([states, await replica.mcp.tools()]).to.eql([['idle', 'connecting', 'failed'], []]);
  });

  it('does not keep trying a connection that no sign-in can help', async () => {
    await ada.signIn();
    host.expireTokens();
    const replica = replicaWith({}, { expectedIssuer: 'https://login.example' });
    let failures = 0;
    replica.mcp.async.status$.subscribe(({ shop }) => (failures += shop.state === 'failed'));
    await failure(replica.mcp.ready());
    await delay(100);
    expect(failures).to.be.within(1, 2);
  });
});
