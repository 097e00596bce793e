import { cpSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { oauth } from '../../src/oauth/index.js';
import { fileStorage } from '../../src/storage/index.js';
import { protectedWorkshop, reply } from '../features/issuer.js';
import { cleanUp, failure, open, scratchFile, until } from '../support/servers.js';
import { PUBLIC_URL, underPublicNames } from './publicNames.js';
import { clientOf, REDIRECT_URL, refused, remote } from './support.js';

const CLIENT = { clientId: 'shop', clientSecret: 'SECRET-of-shop' };
const OLD_KEY = `rxmcp:oauth-tokens:${JSON.stringify(['ada', PUBLIC_URL])}`;

describe('oauth(): what earlier releases stored', () => {
  let host, net, storage;
  const client = (on = storage, options = {}) =>
    clientOf(host, on, { ...CLIENT, ...options }, net.connection);
  const entry = () => ({
    ...net.connection,
    authProvider: oauth({ storage, key: 'ada', redirectUrl: REDIRECT_URL, ...CLIENT }),
  });

  beforeEach(async () => {
    host = await protectedWorkshop();
    net = underPublicNames(host);
    // 31da725 wrote this folder, at an OpenID provider.
    const folder = scratchFile('storage');
    cpSync('spec/fixtures/stored/signed-in-1', folder, { recursive: true });
    storage = fileStorage(folder);
    host.hooks.issuer = ({ url, body }, response) => {
      const isStored = /refresh_token=SECRET-3-x|sample-refresh/.test(body);
      const tokens = { token_type: 'Bearer', refresh_token: 'SECRET-rotated' };
      if (url.pathname === '/token' && isStored)
        reply(response, 200, { ...tokens, access_token: host.newToken() });
    };
  });
  afterEach(cleanUp);

  it('leaves its user signed in, on two replicas that start together', async () => {
    expect(await Promise.all([client().call(), client().call()])).to.eql([0, 0]);
    expect(host.tokenRequests()).to.eql(['refresh_token']);
    expect(await storage.get(OLD_KEY)).to.equal(undefined);
  });

  it('is revoked at sign-out, though no revocation endpoint was stored', async () => {
    const ada = clientOf(host, storage, CLIENT, net.connection, { initialized: false });
    expect(await ada.shop.signOut()).to.equal(true);
    expect(host.requestsTo('/revoke')).to.have.length(2);
  });

  it('goes to neither of two connections with its URL, even once one is left', async () => {
    const both = open({ connections: { shop: entry(), home: entry() } });
    await until(() => Object.values(both.status()).every((each) => each.authorizationUrl));
    expect(host.requests.filter(({ headers }) => headers.authorization)).to.eql([]);
    await both.connection('shop').signOut();
    await refused(client().call(), 'sign in');
  });

  it("binds the client secret to that user's issuer", async () => {
    await client().call();
    const other = underPublicNames(host, 'https://other.example');
    const bob = clientOf(host, storage, { ...CLIENT, key: 'bob' }, other.connection);
    await refused(bob.mcp.ready(), 'https://login.example is expected');
  });

  for (const failing of ['set', 'delete']) {
    it(`is not lost if the storage fails to ${failing} during the move`, async () => {
      const map = new Map([[OLD_KEY, await storage.get(OLD_KEY)]]);
      const broken = client({ ...remote(map), [failing]: () => Promise.reject(new Error('down')) });
      await failure(broken.mcp.ready());
      await broken.mcp.close();
      expect(await client(map).call()).to.equal(0);
      expect(map.has(OLD_KEY)).to.equal(false);
    });
  }

  it('opens tokens under a connection name, with their DPoP key, and a kept client', async () => {
    const sample = JSON.parse(readFileSync('spec/fixtures/stored/oauth-named-1.json', 'utf8'));
    const map = new Map(Object.entries(sample));
    const ada = clientOf(host, map, {}, net.connection);
    expect(await ada.call()).to.equal(0);
    expect(host.requests[0].headers).to.include({ authorization: 'DPoP sample-access-token' });
    expect(host.requestsTo('/token')[0].headers).to.have.property('dpop');

    const bob = clientOf(host, map, { key: 'bob' }, net.connection);
    expect(await bob.page()).to.include('client_id=sample-client');
    const other = underPublicNames(host, 'https://other.example');
    const eve = clientOf(host, map, { ...CLIENT, key: 'eve' }, other.connection);
    await refused(eve.mcp.ready(), 'is expected');
  });
});
