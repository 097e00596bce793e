import { expect } from 'chai';
import { firstValueFrom, take, tap, toArray } from 'rxjs';
import { watchConfig } from '../../src/config/index.js';
import { parse, refusal, useFolder } from './support.js';

const url = 'https://example.com/mcp';
const authProvider = (settings, name) => ({ settings, name });
const load = (keys, options?) =>
  parse({ mcpServers: { a: { url, ...keys } } }, { authProvider, env: { S: 's' }, ...options });

describe("an entry's sign-in keys", () => {
  const folder = useFolder();

  it("reach the authProvider option, in each host's spelling", () => {
    const client = { clientId: 'i', clientSecret: 's', scope: 'a b' };
    for (const [keys, settings] of [
      [{}, {}],
      [{ auth: { CLIENT_ID: 'i', CLIENT_SECRET: '${env:S}', scopes: ['a', 'b'] } }, client],
      [{ oauth: { enabled: true, clientId: 'i', clientSecret: 's', scope: 'a b' } }, client],
      [{ oauth: { client_id: 'i', client_secret: 's' }, scopes: ['a', 'b'] }, client],
      [{ oauthClientId: 'i' }, { clientId: 'i' }],
      [{ oauth: { callbackPort: 8080 } }, { redirectUrl: 'http://localhost:8080/callback' }],
      [{ oauth: { redirectUri: 'http://localhost:1/x' } }, { redirectUrl: 'http://localhost:1/x' }],
    ]) {
      expect(load(keys)).to.deep.equal({
        connections: { a: { url, authProvider: { settings, name: 'a' } } },
        warnings: [],
      });
    }
    const spring = `spring.ai.mcp.client.sse.connections.a: { url: "${url}", oauth.client-id: i }`;
    expect(parse(spring, { authProvider }).connections.a.authProvider.settings).to.deep.equal({
      clientId: 'i',
    });
  });

  it('include the options that adapt a sign-in to its authorization server', () => {
    const oauth = {
      expectedIssuer: 'https://id.example.com',
      resource: false,
      authorizationParams: { login_hint: 's', prompt: '' },
      tokenEndpointAuthMethod: 'client_secret_post',
    };
    const settingsIn = ({ connections }) => connections.a.authProvider.settings;
    expect(settingsIn(load({ oauth }))).to.deep.equal(oauth);
    const spring = `spring.ai.mcp.client.sse.connections.a: ${JSON.stringify({ url, oauth })}`;
    expect(settingsIn(parse(spring, { authProvider }))).to.deep.equal(oauth);
    const codex = { mcp_servers: { a: { url, oauth_resource: 'api://a', scopes: ['read'] } } };
    expect(settingsIn(parse(codex, { authProvider }))).to.deep.equal({
      resource: 'api://a',
      scope: 'read',
      maxScope: 'read',
    });
  });

  it("limit a sign-in to a host's scopes", async () => {
    const limit = { scope: 'a b', maxScope: 'a b' };
    expect(load({ oauth: { scopes: 'a b' } }).connections.a.authProvider.settings).to.deep.equal(
      limit,
    );
    const file = { mcpServers: { a: { url, auth: { scopes: ['a', 'b'] } } } };
    const { connections } = await folder.load('.cursor/mcp.json', file, { authProvider });
    expect(connections.a.authProvider.settings).to.deep.equal(limit);
    expect(await refusal(() => load({ oauth: { scpoes: 'a', scopess: 'a' } }))).to.contain(
      '2 mistakes',
    );
  });

  it('give no provider to a server that cannot use one', () => {
    for (const keys of [
      { oauth: false },
      { oauth: { enabled: false, clientSecret: '${UNSET}' } },
      { headers: { authorization: 'Bearer t' } },
      { url: 'ws://h' },
    ]) {
      expect(load(keys).connections.a).to.not.have.property('authProvider');
    }
  });

  it('are only warned about without the option', () => {
    const config = load({ oauth: { clientSecret: '${UNSET}' } }, { authProvider: undefined });
    expect(config.connections).to.deep.equal({ a: { url } });
    expect(config.warnings.join()).to.contain('a.oauth: is ignored: to sign in, pass');
  });

  it('are checked where they stand', async () => {
    expect(await refusal(() => load({ auth: { CLIENT_SECRET: '${UNSET}' } }))).to.contain(
      'a.auth.CLIENT_SECRET: UNSET is not set',
    );
    expect(load({ oauth: { tokenUrl: url } }).warnings.join()).to.contain(
      'a.oauth.tokenUrl: is ignored',
    );
  });

  it('keep their provider while a followed file leaves them as they are', async () => {
    const save = (clientId) =>
      folder.write('mcp.json', { mcpServers: { a: { url }, b: { url, oauth: { clientId } } } });
    const options = { intervalMs: 5, authProvider: () => ({ token: async () => 't' }) };
    const [before, after] = await firstValueFrom(
      watchConfig(save('old'), options).pipe(
        tap(() => save('newer')),
        take(2),
        toArray(),
      ),
    );
    expect(after.a.authProvider).to.equal(before.a.authProvider);
    expect(after.b.authProvider).to.not.equal(before.b.authProvider);
  });
});
