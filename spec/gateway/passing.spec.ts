import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { ProtocolError, Server } from '@modelcontextprotocol/server';
import { expect } from 'chai';
import { from, Subject } from 'rxjs';
import { createContent } from '../../src/content/index.js';
import { interceptCalls, localTool, withTools } from '../../src/index.js';
import { toolSearch } from '../../src/search/index.js';
import { createMcpServer } from '../../src/server/index.js';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { cleanUp, failure, onCleanUp, open, until } from '../support/servers.js';

const LINK = { type: 'resource_link', uri: 'file:///a.md', name: 'a' };
const VISIT = {
  mode: 'url',
  elicitationId: 'e',
  message: 'Link your account',
  url: 'https://example.com/link',
};

/** A connection to a server with a tool that links to a resource, and one that wants a visit. */
const docs = {
  protocol: 'legacy',
  transport() {
    const server = new Server(
      { name: 'docs', version: '1' },
      { capabilities: { tools: {}, resources: {} } },
    );
    const tools = ['link', 'visit'].map((name) => ({ name, inputSchema: { type: 'object' } }));
    server.setRequestHandler('tools/list', () => ({ tools }));
    server.setRequestHandler('tools/call', ({ params }) => {
      if (params.name === 'link') return { content: [LINK] };
      throw new ProtocolError(-32042, 'Visit first', { elicitations: [VISIT] });
    });
    server.setRequestHandler('resources/read', ({ params: { uri } }) => ({
      contents: [{ uri, text: 'A' }],
    }));
    const [near, far] = InMemoryTransport.createLinkedPair();
    void server.connect(far);
    return near;
  },
};

async function hostOf(source, options?) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const host = new Client({ name: 'host', version: '1' });
  await createMcpServer(source, options).connect(far);
  await host.connect(near);
  onCleanUp(() => host.close());
  return Object.assign(host, { far });
}

describe('what createMcpServer passes on', () => {
  afterEach(cleanUp);

  it('gives links the names under which they can be read, also behind a search', async () => {
    const mcp = open({ connections: { local: docs } });
    const content = createContent(mcp, { allow: (_, { uri }) => !uri?.endsWith('.env') });
    const own = localTool({ name: 'own', run: () => ({ content: [LINK] }) });
    const host = await hostOf(toolSearch(mcp.view(withTools(own))), { content });
    const uriOf = async (name) =>
      (await host.callTool({ name: 'call_tool', arguments: { name } })).content[0].uri;
    const uri = await uriOf('link');
    expect(uri).to.equal('local+file:///a.md');
    expect((await host.readResource({ uri })).contents).to.deep.equal([{ uri, text: 'A' }]);
    expect(await uriOf('own')).to.equal(LINK.uri);
    expect(await failure(host.readResource({ uri: 'local+file:///.env' }))).to.include({
      code: -32602,
    });
    expect((await (await hostOf(mcp)).callTool({ name: 'link' })).content).to.deep.equal([LINK]);
  });

  it('keeps the addresses of an error -32042', async () => {
    const host = await hostOf(open({ connections: { docs } }));
    const { code, data } = await failure(host.callTool({ name: 'visit' }));
    expect({ code, data }).to.deep.equal({ code: -32042, data: { elicitations: [VISIT] } });
  });

  it('makes progress rise', async () => {
    const steps = [40, 1, 1, 50].map((progress) => ({ type: 'progress', progress, total: 100 }));
    const fake = fakeServer({ tools: { t: () => from([...steps, textResult('done')]) } });
    const seen = [];
    const host = await hostOf(open({ connections: { fake } }));
    await host.callTool({ name: 't' }, { onprogress: ({ progress }) => seen.push(progress) });
    expect(seen.map(Math.round)).to.deep.equal([40, 40, 40, 50]);
    expect([...new Set(seen)].sort((a, b) => a - b)).to.deep.equal(seen);
  });

  it('gives each call the context of its request', async () => {
    const contexts = [];
    const spy = interceptCalls(({ options }, next) => (contexts.push(options.context), next()));
    const context = async ({ mcpReq, headers }) => ({
      trace: mcpReq._meta.trace,
      headers: [...headers],
    });
    const host = await hostOf(open({ connections: { docs } }).view(spy), { context });
    await host.callTool({ name: 'link', _meta: { trace: 'a', user: 'root' } });
    expect(contexts).to.deep.equal([{ trace: 'a', headers: [] }]);
  });

  it('filters logs by level, and holds a bounded amount of them', async () => {
    const logs$ = new Subject();
    const host = await hostOf(open({}), { logs$ });
    const heard = [];
    host.setNotificationHandler('notifications/message', ({ params }) => void heard.push(params));
    const log = (level, data) => logs$.next({ type: 'log', connection: 'docs', level, data });
    await host.setLoggingLevel('info');
    log('debug', 'No');
    log('info', 'Yes');
    await until(() => heard.length > 0);
    expect(heard).to.deep.equal([{ level: 'info', logger: 'docs', data: 'Yes' }]);

    const megabyte = 'x'.repeat(2 ** 20);
    for (let count = 0; count < 200; count++) log('info', megabyte);
    await until(() => (log('error', 'Last'), heard.at(-1).data === 'Last'));
    expect(heard.filter(({ data }) => data === megabyte)).to.have.length(8);
  });

  it('refuses options of the wrong kind', () => {
    const mcp = open({});
    for (const key of ['content', 'context', 'logs$'])
      expect(() => createMcpServer(mcp, { [key]: {} })).to.throw(`as ${key}`);
  });
});
