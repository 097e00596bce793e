import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { useFolder } from '../config/support.js';
import { CLIENT, protectedWorkshop } from '../features/issuer.js';
import { paramOf, visit } from '../oauth/support.js';
import { cleanUp, faulty, pidFile } from '../support/servers.js';
import { login, rxmcp, start } from './support.js';

describe('rxmcp login and logout', () => {
  // First, so that no process still writes to the folder when that is removed.
  afterEach(cleanUp);
  const folder = useFolder();
  let host, url, env;
  beforeEach(async () => {
    host = await protectedWorkshop();
    url = `${host.origin}/mcp`;
    env = { RXMCP_HOME: folder.path('home'), SECRET: CLIENT.clientSecret };
  });

  it('keep a sign-in for the other commands, and forget it', async () => {
    const config = ['-c', folder.write('mcp.json', { mcpServers: { shop: { url } } })];
    const status = (...more) => rxmcp(['status', ...config, ...more], { env });
    const before = await status();
    expect(before.code).to.equal(3);
    expect(before.out).to.contain('A sign-in is needed. Run "rxmcp login shop"');

    const { code, out, err } = await login(['shop', ...config], env);
    expect({ code, out }).to.deep.equal({ code: 0, out: '' });
    expect(err).to.contain('Signed in to shop.').and.not.contain('SECRET');
    expect(readdirSync(env.RXMCP_HOME)).to.not.deep.equal([]);

    host.expireTokens();
    expect((await rxmcp(['call', 'watches', url], { env })).code).to.equal(0);
    expect(host.tokenRequests()).to.deep.equal(['authorization_code', 'refresh_token']);
    expect((await rxmcp(['login', ...config], { env })).err).to.contain('needs no new sign-in');

    expect((await rxmcp(['logout', 'shop', ...config], { env })).code).to.equal(0);
    expect(JSON.parse((await status('--json')).out)[0].signInNeeded).to.equal(true);
    expect((await rxmcp(['tools', ...config], { env })).err).to.contain('rxmcp login shop');
  });

  it("use the entry's client and scopes, and start no other server", async () => {
    const pids = pidFile();
    const auth = { CLIENT_ID: CLIENT.clientId, CLIENT_SECRET: '${SECRET}', scopes: ['write'] };
    const mcpServers = { shop: { url, auth }, local: faulty(...pids.args) };
    const { code, query } = await login(
      ['shop', '-c', folder.write('mcp.json', { mcpServers })],
      env,
    );
    expect(code).to.equal(0);
    expect(query.get('client_id')).to.equal(CLIENT.clientId);
    expect(query.get('scope').split(' ')).to.contain('write');
    const { headers } = host.issuer.requests.find((seen) => seen.url.pathname === '/token');
    expect(atob(headers.authorization.slice('Basic '.length))).to.contain(CLIENT.clientSecret);
    expect(pids.all()).to.deep.equal([]);
  });

  it('take a pasted callback with --no-browser', async () => {
    const running = start(['login', url, '--no-browser'], { env, input: null, columns: 80 });
    const [page] = /^http\S+$/m.exec(await running.stderr.shows(/Paste its address/));
    const callback = `${paramOf(page, 'redirect_uri')}?${await visit(page)}`;
    running.stdin.write(`${page}\n  ${callback} \r\n`);
    const { code, err } = await running.done;
    expect(code).to.equal(0);
    expect(err).to.contain('That is not the address').and.contain('Signed in to server.');
    expect((await rxmcp(['call', 'watches', url], { env })).code).to.equal(0);
  });

  it('fail with --no-browser if nothing is pasted', async () => {
    const { code, err } = await rxmcp(['login', url, '--no-browser'], { env });
    expect(code).to.equal(2);
    expect(err).to.contain('before an address was pasted');
  });

  it('keep apart two names for one URL, and claim no sign-out that did not happen', async () => {
    const config = [
      '-c',
      folder.write('mcp.json', { mcpServers: { work: { url }, home: { url } } }),
    ];
    const logout = async (...args) => (await rxmcp(['logout', ...args], { env })).err;
    await login(['work', ...config], env);
    expect(await logout('home', ...config)).to.match(/^Nobody was signed in to home/);
    expect(await logout(`${url}/`)).to.match(/^Nobody/);
    expect(await logout('work', ...config)).to.match(/^Signed out of work/);
  });

  it('end at Ctrl-C while the user is away', async () => {
    const running = start(['login', url], { env });
    await running.stderr.shows(/Sign in at/);
    expect((await running.interrupt()).code).to.equal(130);
  });
});
