import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import { McpServer } from '@modelcontextprotocol/server';
import { expect } from 'chai';
import { listen } from '../../examples/backend/listen.js';
import { cors, serve } from '../../examples/dashboard/servers/serve.js';
import { inEachBrowser, serveBundle } from './browsers.js';

// What the bundle puts into the page. The functions given to `page.evaluate` run there.
declare const rxmcp: typeof import('rxmcp');
declare const store: typeof import('rxmcp/store');
declare const chat: typeof import('rxmcp/chat');
declare const testing: typeof import('rxmcp/testing');

/** A connection as JSON, which is all that can be sent to the page. */
type Config =
  | { url: string; type?: 'sse'; protocol?: 'legacy'; headers?: Record<string, string> }
  | { command: string };

const serverEvents = new EventEmitter();

function createServer() {
  const server = new McpServer({ name: 'test', version: '1.0.0' });
  for (const name of ['greet', 'hang']) {
    server.registerTool(name, {}, async ({ mcpReq: { _meta, notify, signal }, http }) => {
      serverEvents.emit('call', http?.req?.headers.get('authorization'));
      const aborted = once(signal, 'abort');
      const params = { progressToken: _meta!.progressToken!, progress: 1 };
      await notify({ method: 'notifications/progress', params });
      if (name === 'hang') await aborted.then(() => serverEvents.emit('cancelled'));
      return { content: [{ type: 'text', text: `Grüß dich, ${_meta?.user} 👋` }] };
    });
  }
  return server;
}

inEachBrowser('the client', (openPage) => {
  const cleanups: (() => Promise<unknown>)[] = [];
  let site: Awaited<ReturnType<typeof listen>>;
  let page;

  async function start(transport: 'http' | 'sse' | 'ws') {
    const server = await serve(transport, createServer);
    cleanups.push(server.stop);
    return server.url;
  }

  async function startWithSession(allow: typeof cors) {
    const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    await createServer().connect(transport);
    const server = await listen((req, res) => allow(req, res) && transport.handleRequest(req, res));
    cleanups.push(server.close);
    return server.url;
  }

  const greet = (server: Config) =>
    page.evaluate(async (server) => {
      const mcp = rxmcp.createSyncClient({ connections: { server } });
      const state = store.createMcpStore(mcp);
      await mcp.ready();
      const progress: unknown[] = [];
      const result = await mcp.callTool('greet', undefined, {
        context: { user: 'Welt' },
        onProgress: (event) => progress.push(event.progress),
      });
      const tools = state.getSnapshot().tools.map(({ name }) => name);
      await mcp.close();
      return { tools, progress, text: rxmcp.resultText(result) };
    }, server);
  const greeting = { tools: ['greet', 'hang'], progress: [1], text: 'Grüß dich, Welt 👋' };

  /** Connects `bad` beside a server that works, and gives the error of `bad`. */
  async function failureOf(bad: Config) {
    const { status, tools } = await page.evaluate(
      async (connections) => {
        const mcp = rxmcp.createSyncClient({ connections, reconnect: false });
        const tools = (await mcp.tools()).length;
        const status = mcp.status().bad!;
        await mcp.close();
        return { status, tools };
      },
      { bad, good: { url: await start('http') } },
    );
    expect([status.state, tools]).to.deep.equal(['failed', 2]);
    return status.error!;
  }

  before(async () => {
    site = await serveBundle({
      rxmcp: 'rxmcp',
      store: 'rxmcp/store',
      chat: 'rxmcp/chat',
      testing: 'rxmcp/testing',
    });
  });
  beforeEach(async () => (page = await openPage(site.url)));
  afterEach(() => Promise.all(cleanups.splice(0).map((cleanup) => cleanup())));
  after(() => site?.close());

  const remotes: Record<string, () => Promise<Config>> = {
    'Streamable HTTP': async () => ({ url: await start('http') }),
    'Streamable HTTP with a session': async () => ({ url: await startWithSession(cors) }),
    SSE: async () => ({ url: await start('sse'), type: 'sse' }),
    'SSE as the fallback': async () => ({ url: await start('sse') }),
    WebSocket: async () => ({ url: await start('ws') }),
  };

  for (const [name, remote] of Object.entries(remotes)) {
    it(`${name} lists and calls tools on another origin, with progress and context`, async () => {
      expect(await greet(await remote())).to.deep.equal(greeting);
    });

    it(`${name} cancels a call at the server`, async () => {
      const cancelled = once(serverEvents, 'cancelled');
      await page.evaluate(
        (server) => {
          const mcp = rxmcp.createAsyncClient({ connections: { server } });
          const call = mcp.streamTool('hang').subscribe(() => call.unsubscribe());
        },
        await remote(),
      );
      await cancelled;
    });
  }

  it('Streamable HTTP sends headers', async () => {
    const called = once(serverEvents, 'call');
    await greet({ url: await start('http'), headers: { Authorization: 'Bearer t' } });
    expect(await called).to.deep.equal(['Bearer t']);
  });

  it("a server that allows only the older headers works with protocol: 'legacy'", async () => {
    const url = await startWithSession((request, response) => {
      request.headers['access-control-request-headers'] =
        'Content-Type, Mcp-Protocol-Version, Mcp-Session-Id';
      return cors(request, response);
    });
    expect(await greet({ url, protocol: 'legacy' })).to.deep.equal(greeting);
  });

  it('a chat runs a tool', async () => {
    const text = await page.evaluate(
      async (url) => {
        const mcp = rxmcp.createAsyncClient({ connections: { server: { url } } });
        const model = testing.scriptedModel([
          { tool: 'greet' },
          ({ messages }) => JSON.stringify(messages.at(-1)),
        ]);
        const client = chat.createChatClient({ model, tools: mcp });
        return (await client.call('Greet me', { context: { user: 'Welt' } })).text;
      },
      await start('http'),
    );
    expect(text).to.include(greeting.text);
  });

  it('a stdio entry is a clear error', async () => {
    const { code, message } = await failureOf({ command: 'some-server' });
    expect(code).to.equal('config');
    expect(message)
      .to.match(/browser/)
      .and.match(/url/);
  });

  it("a WebSocket's headers are a clear error that does not show them", async () => {
    const headers = { Authorization: 'Bearer secret' };
    const { code, message } = await failureOf({ url: await start('ws'), headers });
    expect(code).to.equal('config');
    expect(message)
      .to.match(/headers.*browser/)
      .and.not.include('secret');
  });

  it('a server without CORS headers is an error that points at them', async () => {
    const { code, message } = await failureOf({ url: await startWithSession(() => true) });
    expect(code).to.equal('connect');
    expect(message).to.include('CORS');
  });
});
