import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { Subject } from 'rxjs';

export const PNG = btoa('a picture');
export const REPORT = { days: [{ celsius: 21, wind: null }] };

const text = (text) => ({ type: 'text', text });
const place = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
const schemas = {
  查天气: { type: 'object', properties: { at: { $ref: '#/$defs/place' } }, $defs: { place } },
};

/** An SDK server on loopback, for one client. `hang$` emits the signal of each call of `hang`. */
export async function startServer() {
  const calls = [];
  const hang$ = new Subject<AbortSignal>();
  const tools = {
    查天气: ({ at }) => ({ content: [text(`${at.city}: 晴`)] }),
    chart: () => ({
      content: [
        text('Here.'),
        { type: 'image', mimeType: 'image/png', data: PNG },
        { type: 'image', mimeType: 'image/svg+xml', data: btoa('<svg/>') },
      ],
    }),
    report: () => ({ content: [text('Warm.')], structuredContent: REPORT }),
    count: () => ({ content: [], structuredContent: { n: 1 } }),
    fail: () => ({ content: [text('no such file')], isError: true }),
    hang: (_args, signal) => new Promise(() => hang$.next(signal)),
  };

  const mcp = new Server({ name: 'weather', version: '1.0.0' }, { capabilities: { tools: {} } });
  mcp.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      inputSchema: schemas[name] ?? { type: 'object' },
    })),
  }));
  mcp.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) => {
    const { progressToken, ...meta } = params._meta ?? {};
    calls.push({ name: params.name, args: params.arguments, meta });
    return tools[params.name](params.arguments, signal);
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await mcp.connect(transport);
  const http = createServer((request, response) => transport.handleRequest(request, response));
  await once(http.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${http.address().port}/mcp`,
    calls,
    hang$,
    async close() {
      await mcp.close();
      http.closeAllConnections();
      await once(http.close(), 'close');
    },
  };
}
