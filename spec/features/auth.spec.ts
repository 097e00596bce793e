import { inspect } from 'node:util';
import { ClientCredentialsProvider } from '@modelcontextprotocol/client';
import { expect } from 'chai';
import { OAuthUser } from '../support/oauthUser.js';
import { cleanUp, failure, jsonOf, open, until } from '../support/servers.js';
import { HTTP_ROUTES, listen } from './hosting.js';
import { CLIENT, protectedWorkshop } from './issuer.js';
import { record } from './support.js';

const CONSOLE = ['log', 'info', 'debug', 'warn', 'error'];

for (const route of Object.keys(HTTP_ROUTES)) {
  describe(`auth on ${route}`, () => {
    let host, mcp, shop, errors, printed, restoreConsole;

    const connect = (settings) => {
      const reconnect = { initialDelayMs: 10 };
      mcp = open({
        connections: { shop: { ...HTTP_ROUTES[route](host), reconnect, ...settings } },
      });
      shop = mcp.connection('shop');
    };
    const robot = (changes = {}) =>
      new ClientCredentialsProvider({ ...CLIENT, expectedIssuer: host.issuer.origin, ...changes });
    const call = async (options?) => jsonOf(await shop.callTool('watches', {}, options));
    const manyCalls = () => Array.from({ length: 8 }, () => call());
    const refused = async (attempt, code = 'unauthorized') => {
      const error = await failure(attempt);
      errors.push(error);
      expect(error.code, error.message).to.equal(code);
      return error;
    };
    const status = () => mcp.status().shop;
    async function signedIn(user = new OAuthUser()) {
      connect({ authProvider: user });
      await refused(mcp.ready());
      await shop.finishAuth(await user.signIn());
      return user;
    }

    /** Each test also shows that nothing is printed, and that no error or event holds a credential. */
    const check = (title, test) =>
      it(title, async () => {
        const real = Object.fromEntries(CONSOLE.map((name) => [name, console[name]]));
        restoreConsole = () => Object.assign(console, real);
        for (const name of CONSOLE) console[name] = (...args) => printed.push(args);
        await test().finally(restoreConsole);
        expect(printed).to.eql([]);
        expect(inspect([errors, mcp.events], { depth: null })).not.to.match(/SECRET|Basic \w/);
      });

    beforeEach(async () => {
      [errors, printed] = [[], []];
      host = await protectedWorkshop();
    });
    afterEach(() => (restoreConsole(), cleanUp()));

    check('gets a token with client credentials, and one more for many refused calls', async () => {
      connect({ authProvider: robot() });
      expect(await call()).to.equal(0);
      host.expireTokens();
      await Promise.all(manyCalls());
      expect(host.tokenRequests()).to.eql(['client_credentials', 'client_credentials']);
    });

    check('widens the scope of client credentials without failing the call', async () => {
      connect({ authProvider: robot() });
      expect(jsonOf(await shop.callTool('count'))).to.equal(1);
    });

    check('fails for good with wrong client credentials', async () => {
      connect({ authProvider: robot({ clientSecret: 'SECRET-but-wrong' }) });
      await refused(mcp.ready());
      expect(status()).to.nested.include({ state: 'failed', 'error.code': 'unauthorized' });
    });

    check('tries again while the authorization server is down', async () => {
      host.hooks.issuer = ({ url }, response) =>
        url.pathname === '/token' && response.writeHead(503).end();
      connect({ authProvider: robot() });
      await refused(mcp.ready(), 'connect');
      host.hooks.issuer = undefined;
      await until(() => status().state === 'ready');
    });

    check('tries again while the metadata of the authorization server is down', async () => {
      host.hooks.issuer = (_, response) => response.writeHead(503).end();
      connect({ authProvider: robot() });
      await refused(mcp.ready(), 'connect');
      host.hooks.issuer = undefined;
      await until(() => status().state === 'ready');
    });

    check('shows unauthorized until the app finishes the sign-in', async () => {
      const user = new OAuthUser();
      connect({ authProvider: user });
      expect((await refused(mcp.ready())).message).to.include('finishAuth');
      expect(status()).to.nested.include({ state: 'failed', 'error.code': 'unauthorized' });
      expect(user.pages).to.have.length(1);
      await shop.finishAuth((await user.signIn()).get('code'));
      expect(status()).to.include({ state: 'ready' }).and.not.have.property('error');
      expect(await call()).to.equal(0);
      const { protocolVersion } = (await shop.info()).initializeResult;
      expect(protocolVersion).to.equal(route === 'modern HTTP' ? '2026-07-28' : '2025-11-25');
    });

    check('refuses a bad callback, and still takes the right one', async () => {
      const user = new OAuthUser();
      connect({ authProvider: user });
      await refused(mcp.ready());
      await refused(shop.finishAuth(new URLSearchParams({ error: 'access_denied' })));
      await refused(shop.finishAuth('SECRET-but-wrong'));
      await shop.finishAuth(await user.signIn());
      expect(await call()).to.equal(0);
    });

    check('refreshes once for many calls in flight', async () => {
      const user = await signedIn();
      for (const round of [1, 2]) {
        host.expireTokens();
        await Promise.all(manyCalls());
        expect(host.tokenRequests().slice(1)).to.eql(Array(round).fill('refresh_token'));
      }
      expect(user.pages).to.eql([]);
    });

    check('does not ask the user to sign in because a refresh met an outage', async () => {
      const user = await signedIn();
      host.expireTokens();
      host.hooks.issuer = ({ url }, response) => {
        if (url.pathname !== '/token') return;
        host.hooks.issuer = undefined;
        response.writeHead(503).end();
      };
      expect(await call()).to.equal(0);
      expect(user.pages).to.eql([]);
    });

    check('asks for one sign-in when the refresh token is revoked under many calls', async () => {
      const user = await signedIn();
      const watch = record(mcp.async.connection('shop').watchResource('workshop://counter'));
      await until(() => watch.values.length === 1);
      host.expireTokens();
      host.revokeGrants();
      await Promise.all(manyCalls().map((attempt) => refused(attempt)));
      expect(user.pages).to.have.length(1);
      await shop.finishAuth(await user.signIn());
      await until(() => watch.values.length === 2);
    });

    check('steps up to the union of the scopes', async () => {
      const user = await signedIn();
      await refused(shop.callTool('count'));
      expect(status().error.code).to.equal('unauthorized');
      expect(user.pages.map((page) => page.searchParams.get('scope'))).to.eql(['read write']);
      await shop.finishAuth(await user.signIn());
      expect(jsonOf(await shop.callTool('count'))).to.equal(1);
    });

    check("keeps the SDK's warnings about a provider off the console", async () => {
      const forgetful = { discoveryState: undefined, saveDiscoveryState: undefined };
      await signedIn(Object.assign(new OAuthUser(), forgetful));
      expect(status().warnings.join()).to.include('discoveryState');
    });

    check('asks a plain token provider for one new token after many refusals', async () => {
      let token = host.newToken();
      let renewals = 0;
      const onUnauthorized = async () => {
        renewals++;
        token = host.newToken();
      };
      connect({ authProvider: { token: async () => token, onUnauthorized } });
      await call();
      host.expireTokens();
      await Promise.all(manyCalls());
      expect(renewals).to.equal(1);
      await refused(shop.callTool('count'));
      expect(status().state).to.equal('ready');
    });

    check('fails with a plain token that is refused, until reconnect()', async () => {
      let token = 'SECRET-but-wrong';
      connect({ authProvider: { token: async () => token } });
      await refused(mcp.ready());
      token = host.newToken();
      await shop.reconnect();
      expect(await call()).to.equal(0);
    });

    check("sends each user's credential with that user's call alone", async () => {
      const tokens = { service: host.newToken(), ada: host.newToken(), eve: 'SECRET-but-wrong' };
      const as = (user) => ({ context: { exchange: { token: tokens[user] } } });
      connect({
        headers: (context) => ({
          authorization: `Bearer ${context?.exchange.token ?? tokens.service}`,
        }),
      });
      await Promise.all([call(as('ada')), refused(call(as('eve'))), call()]);
      const calls = host.requests.filter(({ body }) => body?.method === 'tools/call');
      // At a legacy server, a wrong credential gets no further than its own handshake.
      const sent = calls.map(({ headers }) => headers.authorization.slice(7));
      expect(sent.filter((token) => token !== tokens.eve)).to.have.members([
        tokens.service,
        tokens.ada,
      ]);
      expect(JSON.stringify(calls.map(({ body }) => body))).not.to.include('SECRET');
      expect(status().state).to.equal('ready');
    });

    check('keeps the headers of the server from the authorization server', async () => {
      connect({ authProvider: robot(), headers: { 'x-api-key': 'SECRET-key' } });
      await call();
      expect(inspect(host.issuer.requests, { depth: null })).not.to.include('SECRET-key');
    });

    for (const [client, fetch] of Object.entries({
      'built-in': undefined,
      custom: globalThis.fetch,
    })) {
      check(`takes no credential to another origin (${client} fetch)`, async () => {
        const other = await listen((_, response) => response.end());
        const redirect = (response) => response.writeHead(307, { location: other.origin }).end();
        connect({ authProvider: robot(), headers: { 'x-api-key': 'SECRET-key' }, fetch });
        await mcp.ready();

        host.hooks.workshop = ({ body }, response) => body?.params?.name && redirect(response);
        expect((await refused(call(), 'connect')).message).to.include('redirect');

        host.hooks.workshop = undefined;
        host.hooks.issuer = ({ url }, response) => url.pathname === '/token' && redirect(response);
        host.expireTokens();
        const waiting = record(mcp.async.callTool('watches'));
        await until(() => status().error);
        waiting.stop();
        expect(other.requests).to.eql([]);
      });
    }
  });
}
