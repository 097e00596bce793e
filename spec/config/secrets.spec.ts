import { inspect } from 'node:util';
import { expect } from 'chai';
import { onElicitation } from '../../src/index.js';
import { child, scripted } from '../support/scripted.js';
import { cleanUp, failure, open } from '../support/servers.js';
import { parse } from './support.js';

const KEY = 'made-up-Key 1';
const load = (a, env = { KEY }) => parse({ mcpServers: { a } }, { env }).connections.a;

describe('what a placeholder puts in', () => {
  afterEach(cleanUp);

  async function shownBy(entry) {
    const mcp = open({ connections: { a: { ...entry, reconnect: false } } });
    const error = await failure(mcp.connection('a').callTool('t'));
    return inspect([error, mcp.status(), mcp.events], { depth: 9 });
  }

  it('is masked wherever it stands', async () => {
    const fetch = async (url) =>
      new Response(`Cannot POST ${new URL(url).pathname}`, { status: 503 });
    const print = 'console.error(process.argv[1], process.env.DB); process.exit(1)';
    const node = { command: process.execPath };
    for (const entry of [
      { ...load({ url: 'http://h/s/${KEY}/mcp' }), fetch },
      { ...load({ url: 'http://${KEY}/mcp' }, { KEY: 'Made-Up.example' }), fetch },
      { ...load({ url: '${URL}' }, { URL: `http://h/s/${KEY}/mcp?v=1` }), fetch },
      load({ ...node, args: ['-e', print, 'postgres://app:${KEY}@db'] }),
      load({ ...node, args: ['-e', print], env: { DB: 'postgres://app:${KEY}@db' } }),
      load({ command: '/no/${KEY}/server' }),
      load({ ...node, cwd: '/no/${KEY}' }),
    ]) {
      expect(await shownBy(entry))
        .to.contain('***')
        .and.not.match(/made-up/i);
    }
  });

  it('is known as a secret in each form of placeholder', () => {
    const secretsOf = (file) =>
      parse(file, { env: { KEY, LIST: `--key,${KEY}` }, inputs: { k: KEY } }).connections.a.secrets;
    const spring = 'spring.ai.mcp.client.stdio.connections.a';
    for (const file of [
      { servers: { a: { command: 'x', args: ['${input:k}'] } } },
      { servers: { a: { command: 'x', args: [`\${UNSET:-${KEY}}`] } } },
      { mcpServers: { a: { type: 'local', command: 'x', args: ['--key=$KEY'] } } },
      { mcp: { a: { type: 'local', command: ['x', '{env:KEY}'] } } },
      `${spring}.command=x\n${spring}.args=\${LIST}`,
      `key=${KEY}\n${spring}.command=\${key}`,
    ]) {
      expect(secretsOf(file), JSON.stringify(file)).to.deep.equal([KEY]);
    }
    const url = 'postgres://app:pass@db';
    expect(load({ command: 'x', args: ['${DB}'] }, { DB: url }).secrets).to.include('pass');
  });

  it('leaves folders, short values and settings readable', () => {
    const entry = { command: '${workspaceFolder}/x', args: ['${PORT}'], includeTools: ['${KEY}'] };
    expect(load(entry, { PORT: '8080', KEY })).to.not.have.property('secrets');
  });

  it('stays whole in a link that the user is asked to open', async () => {
    const server = await scripted();
    const { origin } = new URL(server.url);
    const elicitations = [{ mode: 'url', elicitationId: '1', message: 'm', url: `${origin}/pay` }];
    server.on = (x) => x.method === 'tools/call' && x.error(-32042, 'Visit', 200, { elicitations });
    const asked = [];
    const mcp = open({
      connections: { a: load({ url: '${BASE}/mcp' }, { BASE: origin }) },
      handlers: [onElicitation(({ url }) => (asked.push(url), { action: 'decline' }))],
    });
    const error = await failure(mcp.callTool('t'));
    expect(asked).to.deep.equal([`${origin}/pay`]);
    expect(inspect(error, { depth: 9 })).to.not.contain(origin);
  });

  it('stays out of a cached catalog, and one that was cached without it still opens', async () => {
    const entry = child(
      (s) => {
        const description = `${process.env.OLD} and made-up-key-in-the-arguments`;
        const tools = [{ name: 't', description, inputSchema: {} }];
        s.list = ({ id }) => s.send({ id, result: { tools } });
      },
      { OLD: 'old-secret' },
    );
    const declared = { ...entry, secrets: ['made-up-key-in-the-arguments'] };
    for (const first of [entry, declared]) {
      const storage = new Map();
      const options = { initialized: false, catalogCache: { storage, key: 'me' } };
      const writer = open({ ...options, connections: { a: first } });
      await writer.tools();
      await writer.close();
      expect([...storage.values()].join().includes('made-up')).to.equal(first === entry);
      const reader = open({ ...options, connections: { a: declared } });
      const [tool] = await reader.tools();
      expect(tool.definition.description).to.equal('old-secret and made-up-key-in-the-arguments');
      expect(reader.status().a.state).to.equal('idle');
    }
  });
});
