import { ClientCredentialsProvider } from '@modelcontextprotocol/client';
import { expect } from 'chai';
import { mayBeSentTo } from '../../src/oauth/privateAddresses.js';
import { CLIENT, protectedWorkshop, reply } from '../features/issuer.js';
import { OAuthUser } from '../support/oauthUser.js';
import { cleanUp, failure } from '../support/servers.js';
import { underPublicNames } from './publicNames.js';
import { clientOf, refused } from './support.js';

describe('OAuth: what an MCP server can make the client do', () => {
  let host, storage;
  const client = (options = {}, connection = {}) => clientOf(host, storage, options, connection);
  const nameAsIssuer = (next: () => string, resource = host.origin) => {
    host.hooks.workshop = ({ url }, response) =>
      url.pathname === '/resource' &&
      reply(response, 200, { resource, authorization_servers: [next()] });
  };

  beforeEach(async () => {
    host = await protectedWorkshop();
    storage = new Map();
  });
  afterEach(cleanUp);

  describe('with a client secret', () => {
    let other;
    beforeEach(async () => (other = await protectedWorkshop()));

    it("sends it to the first user's issuer only, unless expectedIssuer says otherwise", async () => {
      await client(CLIENT).signIn();
      nameAsIssuer(() => other.issuer.origin);
      await refused(client({ ...CLIENT, key: 'bob' }).mcp.ready(), 'give expectedIssuer');
      const expectedIssuer = other.issuer.origin;
      expect(await client({ ...CLIENT, key: 'bob', expectedIssuer }).page()).to.be.a('string');
    });

    it('takes one issuer when the first two users are given different ones at once', async () => {
      let asked = 0;
      nameAsIssuer(() => [host, other][asked++ % 2].issuer.origin);
      const pages = await Promise.all(
        ['ada', 'bob'].map((key) => client({ ...CLIENT, key }).page()),
      );
      expect(new Set(pages.filter(Boolean).map((page) => new URL(page).origin)).size).to.equal(1);
    });

    it('does not send it where metadata only claims to be of the expectedIssuer', async () => {
      const expectedIssuer = (other.metadata.issuer = host.issuer.origin);
      nameAsIssuer(() => other.issuer.origin);
      await refused(client({ ...CLIENT, expectedIssuer }).mcp.ready(), 'to another host');
    });

    it('sends no refresh token there either', async () => {
      const expectedIssuer = (other.metadata.issuer = host.issuer.origin);
      const ada = client({ expectedIssuer });
      await ada.signIn();
      nameAsIssuer(() => other.issuer.origin);
      host.expireTokens();
      await refused(ada.call(), 'sign in');
      expect(other.requestsTo('/token')).to.eql([]);
    });
  });

  it('admits metadata that names another issuer only as the expectedIssuer', async () => {
    nameAsIssuer(() => `${host.issuer.origin}/tenant`);
    await refused(client().mcp.ready(), 'give that as expectedIssuer');
    await client({ ...CLIENT, expectedIssuer: host.issuer.origin }).signIn();
  });

  describe('if it is public', () => {
    // No request for these leaves the process: the connection's `fetch` only notes it.
    for (const named of [
      'http://127.0.0.1:1',
      'https://localhost',
      'https://[::1]',
      'https://0x7f.1',
    ]) {
      it(`cannot send OAuth requests to ${named}`, async () => {
        const { connection, strays } = underPublicNames(host);
        nameAsIssuer(() => named);
        await refused(client({}, connection).mcp.ready(), 'expectedIssuer', 'denied');
        const authProvider = new ClientCredentialsProvider({
          ...CLIENT,
          expectedIssuer: 'https://login.example',
        });
        await refused(client({}, { ...connection, authProvider }).mcp.ready(), '', 'denied');
        expect(strays).to.eql([]);
      });
    }

    for (const field of ['registration_endpoint', 'authorization_endpoint']) {
      it(`cannot do so through the ${field}`, async () => {
        const { connection, strays } = underPublicNames(host);
        host.metadata[field] = 'https://localhost/admin';
        await refused(client({}, connection).mcp.ready(), '', 'denied');
        expect(strays).to.eql([]);
      });
    }

    it('can have a private expectedIssuer', async () => {
      const expectedIssuer = 'https://localhost';
      const { connection } = underPublicNames(host, expectedIssuer);
      expect(await client({ expectedIssuer }, connection).page()).to.include(expectedIssuer);
    });

    it('is judged by the addresses of names, as is its target', async () => {
      const addresses = {
        'public.example': ['8.8.8.8'],
        'login.example': ['8.8.4.4'],
        'inner.example': ['10.0.0.1'],
        'mixed.example': ['8.8.8.8', '10.0.0.1'],
      };
      const may = (server, target, address = {}) =>
        mayBeSentTo(
          new URL(target),
          { serverUrl: new URL(`https://${server}.example`), address },
          undefined,
          async (name) => addresses[name] ?? Promise.reject(new Error('not found')),
        );
      expect(await may('public', 'https://login.example')).to.equal(true);
      expect(await may('public', 'http://public.example')).to.equal(true);
      expect(await may('inner', 'http://mixed.example')).to.equal(true);
      expect(await may('public', 'https://inner.example', { allowAddress() {} })).to.equal(true);
      expect(await may('public', 'http://login.example')).to.equal(false);
      for (const server of ['public', 'mixed', 'unknown'])
        expect(await may(server, 'https://inner.example'), server).to.equal(false);
      expect(await may('public', 'https://mixed.example')).to.equal(false);
    });
  });

  it("checks the state of a provider of the application's own, and takes it once", async () => {
    const user = Object.assign(new OAuthUser(), { state: () => crypto.randomUUID() });
    const { mcp, shop } = client({}, { authProvider: user });
    await failure(mcp.ready());
    const callback = await user.signIn();
    const code = callback.get('code');
    await refused(shop.finishAuth(new URLSearchParams({ code, state: 'other' })), 'state');
    await refused(shop.finishAuth(new URLSearchParams({ code })), 'state');
    await shop.finishAuth(`/callback?${callback}`);
    await refused(shop.finishAuth(callback), 'state');
  });
});
