import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { z } from 'zod';
import { forecast } from './forecast.js';

const text = (text: string) => ({ content: [{ type: 'text' as const, text }] });

function weatherServer() {
  const server = new McpServer({ name: 'weather', version: '1.0.0' });
  server.registerTool(
    'get_forecast',
    {
      description: 'Gets the weather in a city, now and for three days.',
      inputSchema: { city: z.string().describe('The name of the city, in any language') },
      annotations: { readOnlyHint: true },
    },
    async ({ city }, { signal }) => text(await forecast(city, signal)),
  );
  server.registerTool(
    'to_upper_case',
    {
      description: 'Puts a text in upper case.',
      inputSchema: { input: z.string().describe('The text') },
      annotations: { readOnlyHint: true },
    },
    ({ input }) => text(input.toUpperCase()),
  );
  return server;
}

/** Serves the weather tools over SSE, on a free port of this machine. */
export async function startWeatherServer() {
  const sessions = new Map<string, SSEServerTransport>();
  const http = createServer((request, response) => {
    const [path, query] = (request.url ?? '').split('?');
    const session = sessions.get(new URLSearchParams(query).get('sessionId') ?? '');
    const drop = () => response.destroy();
    if (request.method === 'GET' && path === '/sse') {
      const transport = new SSEServerTransport('/messages', response);
      sessions.set(transport.sessionId, transport);
      response.on('close', () => sessions.delete(transport.sessionId));
      weatherServer().connect(transport).catch(drop);
    } else if (request.method === 'POST' && session) {
      session.handlePostMessage(request, response).catch(drop);
    } else {
      response.writeHead(404).end();
    }
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    close() {
      http.close();
      http.closeAllConnections();
    },
  };
}
