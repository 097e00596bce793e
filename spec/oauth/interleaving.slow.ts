import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import fc from 'fast-check';
import { singleProcess } from '../../src/storage/index.js';
import { protectedWorkshop, reply } from '../features/issuer.js';
import { runs } from '../schema/support.js';
import { cleanUp, failure, until } from '../support/servers.js';
import { clientOf, kindsIn } from './support.js';

const FAULTS = ['down', 'writes fail', 'writes give false', 'writes land but fail', 'slow'];

/** A database that processes share. A restart frees its locks, and fails the writes of those who held them. */
function database() {
  const map = new Map();
  let locks = singleProcess(new Map());
  function connect() {
    const held = new Set();
    const link = { fault: undefined };
    const step = async () => {
      await delay(link.fault === 'slow' ? 10 : 0);
      if (link.fault === 'down') throw new Error('down');
    };
    const write = async (change) => {
      await step();
      const hasLostLock = [...held].some((each) => each.locks !== locks);
      if (hasLostLock || link.fault === 'writes fail') throw new Error('refused');
      if (link.fault === 'writes give false') return false;
      change();
      if (link.fault === 'writes land but fail') throw new Error('no answer');
    };
    async function lock(key, work) {
      await step();
      const hold = { locks };
      return hold.locks.lock(key, () => (held.add(hold), work().finally(() => held.delete(hold))));
    }
    return Object.assign(link, {
      get: async (key) => (await step(), map.get(key)),
      set: (key, value) => write(() => map.set(key, value)),
      delete: (key) => write(() => map.delete(key)),
      lock,
    });
  }
  return { map, connect, restart: () => (locks = singleProcess(new Map())) };
}

/** Two clients of one user, at a server that ends the sign-in when a spent refresh token is used. */
async function world() {
  const host = await protectedWorkshop();
  const db = database();
  const spent = new Set();
  const seen = { reused: 0, signOuts: 0, signedOut: false, links: [], work: [] };
  const next = { duringRefresh: undefined, isPage: false };
  host.hooks.issuer = async ({ url, body }, response) => {
    const token = url.pathname === '/token' && new URLSearchParams(body).get('refresh_token');
    if (!token) return;
    if (next.isPage) return ((next.isPage = false), reply(response, 200, '<html>'));
    if (spent.size === spent.add(token).size) {
      seen.reused++;
      host.revokeGrants();
    }
    const during = next.duringRefresh;
    next.duringRefresh = undefined;
    if (during) await (during(), delay(20));
  };
  function newClient() {
    const link = db.connect();
    seen.links.push(link);
    const reconnect = { initialDelayMs: 10, maxDelayMs: 50 };
    return { link, ...clientOf(host, link, {}, { reconnect }) };
  }
  const clients = [newClient()];
  await clients[0].signIn();
  clients.push(newClient());

  const start = (work) => seen.work.push(work.catch(() => undefined));
  const actions = {
    call: ({ who }) => start(clients[who].call()),
    refresh: ({ who }) => (host.expireTokens(), start(clients[who].call())),
    'time out': ({ who }) => {
      host.expireTokens();
      start(clients[who].shop.callTool('watches', {}, { timeoutMs: 15 }));
    },
    reconnect: ({ who }) => start(clients[who].shop.reconnect()),
    close: ({ who }) => (start(clients[who].mcp.close()), (clients[who] = newClient())),
    'sign out': ({ who }) => {
      seen.signOuts++;
      start(clients[who].shop.signOut().then(() => (seen.signedOut = true)));
    },
    'storage fault': ({ who, fault }) => (clients[who].link.fault = fault),
    'storage back': ({ who }) => (clients[who].link.fault = undefined),
    'storage restart': () => db.restart(),
    'maintenance page': () => (next.isPage = true),
  };
  return { host, db, seen, next, actions };
}

const ACTIONS = ['call', 'time out', 'reconnect', 'close', 'storage back', 'storage restart'];
const step = fc.record({
  action: fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...ACTIONS, 'maintenance page') },
    { weight: 5, arbitrary: fc.constant('refresh') },
    { weight: 4, arbitrary: fc.constant('storage fault') },
    { weight: 1, arbitrary: fc.constant('sign out') },
  ),
  who: fc.integer({ min: 0, max: 1 }),
  fault: fc.constantFrom(...FAULTS),
  /** Milliseconds after the step before, or the worst moment: while the server rotates a token. */
  when: fc.constantFrom(0, 5, 30, 'in a refresh'),
});

describe('oauth(): a refresh whose outcome is not saved', () => {
  afterEach(cleanUp);

  it('is waited for however long the storage takes no writes', async () => {
    const { db, seen, next, actions } = await world();
    next.duringRefresh = () => seen.links.forEach((link) => (link.fault = 'writes fail'));
    actions.refresh({ who: 0 });
    await Promise.all(seen.work);
    actions.call({ who: 1 });
    await delay(8000);
    for (const link of seen.links) link.fault = undefined;
    await until(() => ![...db.map.values()].join().includes('refreshId'));
    await Promise.all(seen.work);
    expect(seen.reused).to.equal(0);
  });

  it('is made again if its process has died before it was sent', async () => {
    const { host, db } = await world();
    for (const [key, text] of db.map)
      db.map.set(key, text.replace('"id"', '"refreshId":"dead","id"'));
    host.expireTokens();
    const ada = clientOf(
      host,
      db.connect(),
      {},
      {},
      { startupWaitMs: 60_000, requestTimeoutMs: 60_000 },
    );
    expect(await ada.call()).to.equal(0);
  });
});

describe('oauth(): refreshes, closes, timeouts, sign-outs and storage faults on two clients', () => {
  async function check(steps) {
    const { host, db, seen, next, actions } = await world();
    for (const each of steps) {
      const act = () => actions[each.action](each);
      if (each.when === 'in a refresh') {
        next.duringRefresh = act;
        actions.refresh(each);
        // There may be none: the user is signed out, or the storage is down.
        for (let waits = 0; next.duringRefresh && waits < 20; waits++) await delay(5);
        next.duringRefresh = undefined;
      } else await delay(each.when).then(act);
    }
    for (const link of seen.links) link.fault = undefined;
    await Promise.all(seen.work);
    await until(() => ![...db.map.values()].join().includes('refreshId'));

    next.isPage = false;
    host.expireTokens();
    const fresh = clientOf(host, db.connect());
    if (seen.signOuts === 0) expect(await fresh.call()).to.equal(0);
    if (seen.signedOut) {
      expect((await failure(fresh.call())).code).to.equal('unauthorized');
      await cleanUp();
      expect(kindsIn(db.map)).not.to.include('oauth-tokens');
    }
    expect(seen.reused, 'spent tokens sent').to.equal(0);
  }

  it('sign nobody out, and undo no sign-out', async function () {
    this.timeout(120_000 * Number(process.env.RUNS ?? 1));
    const steps = fc.array(step, { minLength: 4, maxLength: 12 });
    const property = fc.asyncProperty(steps, check);
    await fc.assert(property.afterEach(cleanUp), { ...runs(40), endOnFailure: true });
  });
});
