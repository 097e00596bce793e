import { inspect } from 'node:util';
import { expect } from 'chai';
import { signIn } from '../../src/oauth/index.js';
import { protectedWorkshop, reply } from '../features/issuer.js';
import { cleanUp } from '../support/servers.js';
import { underPublicNames } from './publicNames.js';
import { clientOf, paramOf, refused } from './support.js';

const ENTRA = 'https://login.microsoftonline.com';

describe('oauth(): where authorization servers differ', () => {
  let host;
  const client = (options = {}, connection = {}) => clientOf(host, new Map(), options, connection);
  const paramsOf = (page) => Object.fromEntries(new URL(page).searchParams);
  const formsAt = (path) =>
    host.requestsTo(path).map(({ body }) => Object.fromEntries(new URLSearchParams(body)));
  /** Has the endpoint answer with what `answer` gives, if it gives anything: a status and a body. */
  const at = (path, answer) => {
    host.hooks.issuer = ({ url, body, headers }, response) => {
      const given = url.pathname === path && answer(new URLSearchParams(body), headers, url);
      if (given) reply(response, ...given);
    };
  };
  const challengeWith = (scope) => {
    const header = `Bearer scope="${scope}", resource_metadata="${host.origin}/resource"`;
    host.hooks.workshop = ({ url, headers }, response) =>
      url.pathname === '/mcp' &&
      !headers.authorization &&
      reply(response, 401, {}, { 'www-authenticate': header });
  };

  beforeEach(async () => {
    host = await protectedWorkshop();
    host.metadata.scopes_supported = ['openid', 'offline_access'];
  });
  afterEach(cleanUp);

  it('asks Google for offline access in its own way', async () => {
    delete host.metadata.scopes_supported;
    const { connection } = underPublicNames(host, 'https://accounts.google.com');
    const params = paramsOf(await client({ clientId: 'app' }, connection).page());
    expect(params).to.include({ access_type: 'offline', prompt: 'consent', scope: 'read' });
  });

  it('sends Entra no prompt and no resource, and a scope in each refresh', async () => {
    challengeWith('api://app/use');
    host.metadata.issuer = `${ENTRA}/{tenantid}/v2.0`;
    const net = underPublicNames(host, ENTRA);
    const ada = client({ clientId: 'app' }, net.connection);
    const page = await ada.page();
    expect(paramsOf(page)).not.to.have.any.keys('prompt', 'resource');
    const callback = await net.visit(page);
    callback.set('iss', `${ENTRA}/${crypto.randomUUID()}/v2.0`);
    await ada.shop.finishAuth(callback);
    host.expireTokens();
    await ada.call();
    expect(formsAt('/token')[1]).to.include({ scope: 'api://app/use offline_access' });
    for (const form of formsAt('/token')) expect(form).not.to.have.property('resource');
  });

  it("keeps the resource where only the MCP server's scope looks like Entra's", async () => {
    challengeWith('api://app/use');
    expect(paramOf(await client().page(), 'resource')).to.equal(host.origin);
  });

  it('asks again for what it asked for, not for what was granted', async () => {
    challengeWith('api://app/.default');
    const tokens = { token_type: 'Bearer', scope: 'api://app/Mail.Read' };
    at('/token', () => [200, { ...tokens, access_token: host.newToken() }]);
    const ada = client();
    await ada.signIn();
    host.expireTokens();
    await refused(ada.call(), 'sign in');
    expect(paramOf(ada.status().authorizationUrl, 'scope')).not.to.include('Mail.Read');
  });

  it('does without prompt=consent if that is refused, in the same visit', async () => {
    at('/authorize', (_, __, { searchParams: query }) => {
      const location = `${query.get('redirect_uri')}?error=consent_required&state=${query.get('state')}`;
      return query.has('prompt') && [302, {}, { location }];
    });
    const ada = client({ redirectUrl: 'http://127.0.0.1/callback' });
    await signIn(ada.shop, { open: async (page) => (await fetch(page)).text() });
    const prompts = host.requestsTo('/authorize').map(({ url }) => url.searchParams.get('prompt'));
    expect(prompts).to.eql(['consent', null]);
  });

  it('tries a refresh with a scope if one without is refused', async () => {
    const ada = client();
    await ada.signIn();
    at('/token', (form) => !form.has('scope') && [400, { error: 'invalid_request' }]);
    host.expireTokens();
    expect(await ada.call()).to.equal(0);
  });

  for (const flaw of [{ refresh_token: null }, { refresh_token: '' }, { token_type: undefined }]) {
    it(`keeps its refresh token after an answer with ${inspect(flaw)}`, async () => {
      const ada = client();
      await ada.signIn();
      const answer = { token_type: 'Bearer', scope: null, ...flaw };
      at('/token', () => [200, { access_token: host.newToken(), ...answer }]);
      for (let round = 0; round < 2; round++)
        expect((host.expireTokens(), await ada.call())).to.equal(0);
      const [, first, second] = formsAt('/token');
      expect(second.refresh_token).to.equal(first.refresh_token);
    });
  }

  for (const [what, methods, takes] of [
    ['escaped', ['client_secret_basic'], `Basic ${btoa('app:SECRET%2B1%3D')}`],
    ['as it is', ['client_secret_basic'], `Basic ${btoa('app:SECRET+1=')}`],
    ['in the form', ['client_secret_basic', 'client_secret_post'], 'SECRET+1='],
  ]) {
    it(`gets a secret to a server that takes it only ${what}, and never in two ways`, async () => {
      host.metadata.token_endpoint_auth_methods_supported = methods;
      host.hooks.issuer = ({ method, body, headers: { authorization } }, response) => {
        const form = new URLSearchParams(body);
        const sent = form.has('client_id')
          ? !authorization && form.get('client_secret')
          : authorization;
        if (method === 'POST' && sent !== takes) reply(response, 401, { error: 'invalid_client' });
      };
      const ada = client({ clientId: 'app', clientSecret: 'SECRET+1=' });
      await ada.signIn();
      await ada.shop.signOut();
      expect(JSON.stringify(ada.mcp.events)).not.to.include('could not be revoked');
    });
  }

  it('revokes at a server that has only an OpenID configuration', async () => {
    at('/.well-known/oauth-authorization-server', () => [404, {}]);
    const ada = client();
    await ada.signIn();
    await ada.shop.signOut();
    expect(host.requestsTo('/revoke')).to.have.length(2);
  });

  it('takes an issuer with a trailing slash for the same one', async () => {
    host.metadata.issuer = `${host.issuer.origin}/`;
    expect(await client({ expectedIssuer: host.issuer.origin }).page()).to.include('/authorize');
  });

  it('offers a sign-in when a refreshed token is refused too', async () => {
    const ada = client();
    await ada.signIn();
    const header = { 'www-authenticate': 'Bearer error="invalid_token", scope="read admin"' };
    host.hooks.workshop = ({ url }, response) =>
      url.pathname === '/mcp' && reply(response, 401, {}, header);
    await refused(ada.call(), 'sign in');
    expect(paramOf(ada.status().authorizationUrl, 'scope')).to.include('admin');
    expect(host.tokenRequests()).to.eql(['authorization_code', 'refresh_token']);
  });

  it('begins to use DPoP when the token endpoint misses a proof', async () => {
    at('/token', (_, { dpop }) => !dpop && [400, { error: 'invalid_dpop_proof' }]);
    const ada = client();
    await ada.signIn();
    host.expireTokens();
    await ada.call();
    const keys = host.requestsTo('/token').map(({ headers }) => headers.dpop?.split('.')[0]);
    expect(keys).to.eql([undefined, keys[1], keys[1]]);
  });

  it('takes authorizationParams, resource and tokenEndpointAuthMethod', async () => {
    const ada = client({
      clientId: 'app',
      clientSecret: 'SECRET-of-app',
      authorizationParams: { login_hint: 'ada', prompt: '' },
      resource: 'api://shop',
      tokenEndpointAuthMethod: 'client_secret_post',
    });
    expect(paramsOf(await ada.page()))
      .to.include({ login_hint: 'ada', resource: 'api://shop' })
      .and.not.have.property('prompt');
    await ada.signIn();
    host.expireTokens();
    await ada.call();
    for (const form of formsAt('/token'))
      expect(form).to.include({ resource: 'api://shop', client_secret: 'SECRET-of-app' });
    expect(paramOf(await client({ resource: false }).page(), 'resource')).to.equal(null);
  });

  it('names a wrong one of those', () => {
    const make = (options) => () => client(options);
    expect(make({ authorizationParams: { state: 'x' } })).to.throw('sets "state" itself');
    for (const authorizationParams of ['a=b', { max_age: 0 }, new URLSearchParams('a=b')])
      expect(make({ authorizationParams })).to.throw('an object of texts');
    expect(make({ resource: true })).to.throw('text or false');
    expect(make({ tokenEndpointAuthMethod: 'basic' })).to.throw('client_secret_basic');
    const noSecret = { clientId: 'app', tokenEndpointAuthMethod: 'client_secret_post' };
    expect(make(noSecret)).to.throw('needs a clientSecret');
  });
});
