import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { inspect } from 'node:util';
import { expect } from 'chai';
import Keyv from 'keyv';
import { singleProcess } from '../../src/storage/index.js';
import { protectedWorkshop, reply } from '../features/issuer.js';
import { cleanUp, until } from '../support/servers.js';
import { clientOf, kindsIn, paramOf, refused, remote } from './support.js';

describe('oauth(): tokens over time', () => {
  let host, map;
  const atToken = (hook) => {
    host.hooks.issuer = ({ url }, response) => url.pathname === '/token' && hook(response);
  };
  async function signedIn(storage = map, options = {}) {
    const ada = clientOf(host, storage, options);
    await ada.signIn();
    await ada.call();
    return ada;
  }

  beforeEach(async () => {
    host = await protectedWorkshop();
    map = new Map();
  });
  afterEach(cleanUp);

  it('refreshes once for the calls of two clients on one Keyv', async () => {
    const storage = singleProcess(new Keyv());
    const clients = [await signedIn(storage), clientOf(host, storage)];
    await clients[1].call();
    host.expireTokens();
    await Promise.all([...clients, ...clients, ...clients].map(({ call }) => call()));
    expect(host.tokenRequests()).to.eql(['authorization_code', 'refresh_token']);
  });

  it('refuses a storage without a lock, where two processes could spend one token', () => {
    const make = () => clientOf(host, { ...remote(map), lock: undefined });
    expect(make).to.throw('oauth() needs a storage with lock');
  });

  it('asks for one sign-in when the refresh token is refused, and tries that token once', async () => {
    const ada = await signedIn();
    host.expireTokens();
    host.revokeGrants();
    await Promise.all([1, 2, 3].map(() => refused(ada.call(), 'sign in')));
    expect(await clientOf(host, map).page()).to.equal(ada.status().authorizationUrl);
    expect(host.tokenRequests()).to.eql(['authorization_code', 'refresh_token']);
    expect(inspect(ada.mcp.events, { depth: null })).not.to.include('SECRET');
    await ada.signIn();
    expect(await ada.call()).to.equal(0);
  });

  it('registers anew when the server has forgotten the client', async () => {
    const ada = await signedIn();
    host.expireTokens();
    atToken((response) => reply(response, 401, { error: 'invalid_client' }));
    await refused(ada.call(), 'sign in');
    expect(host.requestsTo('/register')).to.have.length(2);
  });

  for (const [status, body] of [
    [503, {}],
    [400, { error: 'temporarily_unavailable' }],
  ]) {
    it(`does not ask the user because a refresh met a ${status} outage`, async () => {
      const ada = await signedIn();
      host.expireTokens();
      atToken((response) => ((host.hooks.issuer = undefined), reply(response, status, body)));
      expect(await ada.call()).to.equal(0);
      expect(kindsIn(map)).to.eql(['oauth-tokens']);
    });
  }

  it('saves a rotated token later if the storage fails to take it', async () => {
    const storage = remote(map);
    const ada = await signedIn(storage);
    const { set } = storage;
    storage.set = () => ((storage.set = set), Promise.reject(new Error('disk full')));
    host.expireTokens();
    expect(await ada.call()).to.equal(0);
    expect(host.tokenRequests()).to.eql(['authorization_code', 'refresh_token']);
  });

  it('keeps a rotated token whose answer comes after the client has closed', async () => {
    const ada = await signedIn();
    host.expireTokens();
    atToken(() => ((host.hooks.issuer = undefined), Promise.race([ada.mcp.close(), delay(100)])));
    await refused(ada.call(), '', 'closed');
    expect(await clientOf(host, map).call()).to.equal(0);
    expect(host.tokenRequests()).to.eql(['authorization_code', 'refresh_token']);
  });

  it('keeps trying while the storage is down', async () => {
    await signedIn();
    const storage = { ...remote(map), get: () => Promise.reject(new Error('no route')) };
    const ada = clientOf(host, storage);
    await refused(ada.mcp.ready(), 'its storage failed (no route)', 'connect');
    storage.get = remote(map).get;
    await until(() => ada.status().state === 'ready');
  });

  for (const options of [{}, { clientId: 'shop', clientSecret: 'SECRET-of-shop' }]) {
    it(`takes no secret to a new authorization server (${options.clientId ?? 'own'} client)`, async () => {
      const ada = await signedIn(map, options);
      const { issuer } = await protectedWorkshop();
      const moved = { resource: host.origin, authorization_servers: [issuer.origin] };
      host.hooks.workshop = ({ url }, response) =>
        url.pathname === '/resource' && reply(response, 200, moved);
      host.expireTokens();
      await refused(ada.call(), options.clientId ? 'is expected' : 'sign in');
      expect(issuer.requests.map(({ url }) => url.pathname)).not.to.include('/token');
    });
  }

  for (const [text, warning] of [
    ['{"version":1,"val', 'is damaged'],
    ['{"version":1,"value":{"id":"1"}}', 'is damaged'],
    ['{"version":2,"value":{}}', 'newer version'],
  ]) {
    it(`warns of ${text}, signs in beside it, and leaves it`, async () => {
      await (await signedIn()).mcp.close();
      const [key] = map.keys();
      map.set(key, text);
      const ada = await signedIn();
      expect(ada.status().warnings).to.have.length(1);
      expect(ada.status().warnings[0]).to.include(warning);
      await ada.shop.signOut();
      expect(map.get(key)).to.equal(text);
    });
  }

  it('opens what version 1 stored', async () => {
    const sample = readFileSync('spec/fixtures/stored/oauth-1.json', 'utf8')
      .replaceAll('https://mcp.example', host.origin)
      .replaceAll('https://login.example', host.issuer.origin);
    map = new Map(Object.entries(JSON.parse(sample)));
    const tokens = { access_token: host.newToken(), token_type: 'Bearer' };
    atToken((response) => reply(response, 200, tokens));

    const ada = clientOf(host, map);
    expect(await ada.call()).to.equal(0);
    expect(host.requests[0].headers.authorization).to.equal('Bearer sample-access-token');
    await refused(ada.call('count'), 'sign in');
    await ada.shop.finishAuth(`code=1&state=${paramOf(ada.status().authorizationUrl, 'state')}`);

    const forms = host
      .requestsTo('/token')
      .map(({ body }) => Object.fromEntries(new URLSearchParams(body)));
    expect(forms[0]).to.include({
      refresh_token: 'sample-refresh-token',
      client_id: 'sample-client',
    });
    expect(forms[1]).to.include({ code_verifier: 'sample-code-verifier' });
  });
});
