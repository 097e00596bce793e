import { expect } from 'chai';
import { oauth } from '../../src/oauth/index.js';
import { protectedWorkshop, reply } from '../features/issuer.js';
import { cleanUp, open, until } from '../support/servers.js';
import {
  clientOf,
  kindsIn,
  lapseSignIns,
  paramOf,
  REDIRECT_URL,
  refused,
  visit,
} from './support.js';

describe('oauth(): signing in and out', () => {
  let host, storage;
  const client = (options?, connection?) => clientOf(host, storage, options, connection);

  beforeEach(async () => {
    host = await protectedWorkshop();
    storage = new Map();
  });
  afterEach(cleanUp);

  it('shows the sign-in page in the status, and keeps the tokens for the next client', async () => {
    const ada = client({ clientName: 'Shop' });
    const page = await ada.page();
    expect(ada.status()).to.nested.include({ state: 'failed', 'error.code': 'unauthorized' });
    expect(Object.fromEntries(new URL(page).searchParams)).to.include({
      redirect_uri: REDIRECT_URL,
      resource: host.origin,
      scope: 'read',
      code_challenge_method: 'S256',
    });
    expect(host.requestsTo('/register')[0].body).to.include({
      client_name: 'Shop',
      application_type: 'web',
    });
    await ada.shop.finishAuth(await visit(page));
    expect(ada.status()).to.include({ state: 'ready' }).and.not.have.property('authorizationUrl');
    expect(kindsIn(storage)).to.eql(['oauth-tokens']);
    expect(await client().call()).to.equal(0);
  });

  it('finishes in a client that is starting a sign-in of its own', async () => {
    const first = client();
    const callback = await visit(await first.page());
    const second = client();
    await second.shop.finishAuth(`/callback?${callback}`);
    expect(await second.call()).to.equal(0);
    expect(await first.call(), 'it reads the storage at its next use').to.equal(0);
    expect(host.requestsTo('/register')).to.have.length(1);
  });

  it('takes a state once, and only for its own user and server', async () => {
    const ada = client();
    const callback = await visit(await ada.page());
    const changed = (change) => new URLSearchParams({ ...Object.fromEntries(callback), ...change });
    const elsewhere = client({}, { url: `${host.origin}/mcp?tenant=2` });
    await refused(client({ key: 'eve' }).shop.finishAuth(callback), 'no open sign-in');
    await refused(elsewhere.shop.finishAuth(callback), 'no open sign-in');
    await refused(ada.shop.finishAuth(changed({ state: 'other' })), 'no open sign-in');
    await refused(ada.shop.finishAuth(callback.get('code')), 'has no state');
    await refused(ada.shop.finishAuth(changed({ iss: 'https://other.example' })), 'ssuer');
    expect(host.tokenRequests()).to.eql([]);

    const twice = await Promise.allSettled([1, 2].map(() => ada.shop.finishAuth(callback)));
    expect(twice.map(({ status }) => status)).to.eql(['fulfilled', 'rejected']);
    expect(host.tokenRequests()).to.eql(['authorization_code']);
    expect(await ada.call()).to.equal(0);
  });

  it('keeps a sign-in for ten minutes, and replaces it at the next use', async () => {
    const ada = client();
    const page = await ada.page();
    await refused(ada.call());
    expect(ada.status().authorizationUrl).to.equal(page);
    expect(lapseSignIns(storage)[0]).to.be.within(540_000, 600_000);
    await refused(ada.shop.finishAuth(await visit(page)), 'ten minutes');
    await refused(ada.call());
    expect(ada.status().authorizationUrl).not.to.equal(page);
    expect(kindsIn(storage)).to.eql(['oauth-sign-in', 'oauth-states']);
    await ada.signIn();
    expect(host.requestsTo('/register')).to.have.length(1);
  });

  it('says why the user came back without a code, and begins anew', async () => {
    const ada = client();
    const state = paramOf(await ada.page(), 'state');
    await refused(ada.shop.finishAuth(`error=access_denied&state=${state}`), 'access_denied');
    await refused(ada.call());
    expect(paramOf(ada.status().authorizationUrl, 'state')).not.to.equal(state);
  });

  it('takes a callback again if its code met an outage', async () => {
    const ada = client();
    const callback = await visit(await ada.page());
    host.hooks.issuer = (_, response) => response.writeHead(503).end();
    await refused(ada.shop.finishAuth(callback), 'HTTP 503', 'connect');
    host.hooks.issuer = undefined;
    await ada.shop.finishAuth(callback);
  });

  it('asks for more scope while the connection stays ready', async () => {
    const ada = client({ scope: 'profile' });
    await ada.signIn();
    await refused(ada.call('count'), 'sign in');
    const { state, authorizationUrl } = ada.status();
    expect([state, paramOf(authorizationUrl, 'scope')]).to.eql(['ready', 'profile read write']);
    host.expireTokens();
    expect(await ada.call()).to.equal(0);
    await ada.shop.finishAuth(await visit(authorizationUrl));
    expect(await ada.call('count')).to.equal(1);
  });

  it('asks for no more than maxScope, and fails only a call that needs more', async () => {
    const other = client({ key: 'bob', maxScope: 'profile' });
    expect(paramOf(await other.page(), 'scope')).to.equal('profile');
    const ada = client({ maxScope: 'read profile' });
    expect(paramOf(await ada.page(), 'scope')).to.equal('read');
    await ada.signIn();
    await refused(ada.call('count'), 'not in its maxScope');
    expect(ada.status()).to.include({ state: 'ready' }).and.not.have.property('authorizationUrl');
    expect(await ada.call()).to.equal(0);
  });

  it('forgets and revokes at sign-out, for every client', async () => {
    const [ada, replica] = [client(), client()];
    await ada.signIn();
    await replica.call();
    await ada.shop.signOut();
    const revoked = host.requestsTo('/revoke').map(({ body }) => new URLSearchParams(body));
    expect(revoked.map((form) => form.get('token_type_hint'))).to.eql([
      'refresh_token',
      'access_token',
    ]);
    expect([...storage.values()].join()).not.to.include('SECRET');
    await refused(replica.call(), 'sign in');
    await until(() => ada.status().authorizationUrl);
    expect(replica.status().authorizationUrl).to.equal(ada.status().authorizationUrl);
  });

  it('leaves no cached catalog at sign-out, so that the next client offers a sign-in', async () => {
    const authProvider = oauth({ storage, key: 'ada', redirectUrl: REDIRECT_URL });
    const cached = () =>
      open({
        initialized: false,
        catalogCache: { storage, key: 'ada' },
        connections: { shop: { url: `${host.origin}/mcp`, authProvider } },
      });
    await client().signIn();
    const first = cached();
    await first.ready();
    await until(() => kindsIn(storage).includes('catalog'));
    await first.connection('shop').signOut();
    await first.close();
    expect(kindsIn(storage)).not.to.include('catalog');
    const next = cached();
    await refused(next.callTool('watches'), '"shop" (needs a sign-in)', 'unknown-tool');
    expect(next.status().shop.authorizationUrl).to.be.a('string');
  });

  it('signs out with a warning if the tokens cannot be revoked', async () => {
    const ada = client();
    await ada.signIn();
    host.hooks.issuer = ({ url }, response) =>
      url.pathname === '/revoke' && reply(response, 500, {});
    await ada.shop.signOut();
    expect(kindsIn(storage)).not.to.include('oauth-tokens');
    expect(JSON.stringify(ada.mcp.events)).to.include('could not be revoked');
  });

  it('keeps apart the tokens of two servers that share a provider', async () => {
    const authProvider = oauth({ storage, key: 'ada', redirectUrl: REDIRECT_URL });
    const other = await protectedWorkshop();
    await client().signIn();
    const at = ({ origin }) => ({ url: `${origin}/mcp`, authProvider });
    const mcp = open({ connections: { shop: at(host), other: at(other) } });
    await until(() => mcp.status().shop.state === 'ready' && mcp.status().other.authorizationUrl);
    expect(other.requests.filter(({ headers }) => headers.authorization)).to.eql([]);
  });

  it('uses a registered client, and does not store its secret', async () => {
    await client({ clientId: 'shop', clientSecret: 'SECRET-of-shop' }).signIn();
    const [{ headers }] = host.requestsTo('/token');
    expect(headers.authorization).to.equal(`Basic ${btoa('shop:SECRET-of-shop')}`);
    expect(host.requestsTo('/register')).to.eql([]);
    expect([...storage.values()].join()).not.to.include('SECRET-of-shop');
  });

  it('uses a metadata document, and asks for offline access, where they are offered', async () => {
    const offers = {
      client_id_metadata_document_supported: true,
      scopes_supported: ['offline_access'],
    };
    Object.assign(host.metadata, offers);
    const clientMetadataUrl = 'https://app.example/client.json';
    const page = await client({ clientMetadataUrl }).page();
    expect(paramOf(page, 'client_id')).to.equal(clientMetadataUrl);
    expect(paramOf(page, 'scope')).to.equal('read offline_access');
  });

  for (const [what, options, metadata, text] of [
    ['another issuer', { expectedIssuer: 'https://login.example' }, {}, 'is expected'],
    [
      'a page that is a file',
      {},
      { authorization_endpoint: 'file://localhost/x' },
      'neither on HTTPS',
    ],
    [
      'a page without TLS',
      {},
      { authorization_endpoint: 'http://login.example' },
      'neither on HTTPS',
    ],
    ['a server with no registration', {}, { registration_endpoint: undefined }, 'a clientId'],
  ]) {
    it(`sends nobody to ${what}`, async () => {
      Object.assign(host.metadata, metadata);
      const ada = client(options);
      await refused(ada.mcp.ready(), text);
      expect(ada.status()).not.to.have.property('authorizationUrl');
    });
  }

  it('names a wrong option', () => {
    const make = (change) => () =>
      oauth({ storage, key: 'ada', redirectUrl: REDIRECT_URL, ...change });
    expect(make({ key: '' })).to.throw('needs a key');
    expect(make({ key: undefined })).to.throw('needs a key');
    expect(make({ storage: {} })).to.throw('needs a storage');
    for (const redirectUrl of [undefined, '/callback', 'localhost:3000/callback'])
      expect(make({ redirectUrl })).to.throw('needs a redirectUrl');
    expect(make({ scopes: 'a' })).to.throw('no option "scopes"');
    expect(make({ scope: ['a'] })).to.throw('text as its scope');
    expect(make({ clientSecret: 'SECRET' })).to.throw('needs the clientId');
    expect(make({ clientMetadataUrl: 'http://app.example/a' })).to.throw('HTTPS URL');
  });
});
