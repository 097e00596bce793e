import { expect } from 'chai';
import { requireApproval } from '../../src/index.js';
import { oauth } from '../../src/oauth/index.js';
import { protectedWorkshop } from '../features/issuer.js';
import { cleanUp, namesOf, open, until } from '../support/servers.js';
import { clientOf, kindsIn, REDIRECT_URL, refused, remote } from './support.js';

describe('oauth(): a sign-in that another process changes', () => {
  let host, storage;
  const client = () => clientOf(host, storage);
  const cached = () =>
    open({
      initialized: false,
      catalogCache: { storage, key: 'ada' },
      connections: {
        shop: {
          url: `${host.origin}/mcp`,
          authProvider: oauth({ storage, key: 'ada', redirectUrl: REDIRECT_URL }),
        },
      },
    });
  const reconnects = ({ events }) =>
    events.filter(({ status }) => status?.state === 'reconnecting');

  beforeEach(async () => {
    host = await protectedWorkshop();
    storage = new Map();
  });
  afterEach(cleanUp);

  it('gets a session of its own, and a refreshed token does not', async () => {
    const ada = client();
    await ada.signIn();
    const replica = client();
    await replica.call();
    host.expireTokens();
    await ada.call();
    await replica.call();
    expect(reconnects(replica.mcp)).to.have.length(0);

    await ada.shop.signOut();
    await ada.signIn();
    await replica.call();
    expect(reconnects(replica.mcp)).to.have.length(1);
  });

  for (const protocol of ['modern', 'legacy']) {
    it(`is sent in no ${protocol} session of the last one, and does not carry on its request`, async () => {
      const ada = client();
      await ada.signIn();
      const replica = clientOf(host, storage, {}, { protocol });
      await replica.call();
      const before = host.requests.length;
      const { authorization: first, 'mcp-session-id': session } = host.requests.at(-1).headers;
      host.hooks.workshop = async ({ body }) => {
        if (body?.params?.name !== 'watches') return;
        host.hooks.workshop = undefined;
        await ada.shop.signOut();
        await ada.signIn();
      };
      await refused(replica.call());
      const later = host.requests.slice(before);
      const ofOld = later.filter(
        ({ body, headers }) =>
          body?.method === 'tools/call' || (session && headers['mcp-session-id'] === session),
      );
      expect([...new Set(ofOld.map(({ headers }) => headers.authorization))]).to.eql([first]);
      expect(await replica.call()).to.equal(0);
    });
  }

  it('does not take over a call that waits for the authorization server', async () => {
    const ada = client();
    await ada.signIn();
    const replica = clientOf(host, storage, {}, { reconnect: { initialDelayMs: 60_000 } });
    await replica.call();
    host.hooks.issuer = ({ body }, response) =>
      /grant_type=refresh/.test(body) && response.writeHead(503).end();
    host.expireTokens();
    const outcome = refused(replica.call(), 'another sign-in');
    await until(() => replica.status().error);
    await ada.shop.signOut();
    await ada.signIn();
    await replica.shop.reconnect();
    await outcome;
  });

  it('does not take over a call that waits for its approval', async () => {
    const ada = client();
    await ada.signIn();
    const approve = async () => {
      await ada.shop.signOut();
      await ada.signIn();
      return true;
    };
    const replica = clientOf(host, remote(storage));
    const guarded = replica.mcp.view(requireApproval(approve));
    const before = host.requests.length;
    const error = await guarded.callTool('watches').catch((error) => error);
    expect(error).to.include({ code: 'unauthorized', ran: 'no' });
    expect(host.requests.slice(before).map(({ body }) => body?.method)).not.to.include(
      'tools/call',
    );
  });

  it('is not that of another connection with the same URL', async () => {
    const authProvider = oauth({ storage, key: 'ada', redirectUrl: REDIRECT_URL });
    const entry = { url: `${host.origin}/mcp`, authProvider };
    await client().signIn();
    const mcp = open({ connections: { shop: entry, home: entry } });
    await until(() => mcp.status().shop.state === 'ready' && mcp.status().home.authorizationUrl);
    expect(await mcp.connection('home').signOut()).to.equal(false);
    await mcp.connection('shop').reconnect();
  });

  it("is not given the last one's cached tools, though nobody has dropped them", async () => {
    const ada = client();
    await ada.signIn();
    await cached().ready();
    await until(() => kindsIn(storage).includes('catalog'));
    const same = cached();
    expect(await namesOf(same)).to.include('watches');
    expect(same.status().shop.state).to.equal('idle');

    await ada.shop.signOut();
    expect(await namesOf(cached())).to.deep.equal([]);
    await ada.signIn();
    const next = cached();
    expect(await namesOf(next)).to.include('watches');
    expect(next.status().shop.state).to.equal('ready');
  });
});
