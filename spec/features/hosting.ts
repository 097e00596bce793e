import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { onCleanUp } from '../support/servers.js';
import { Workshop } from './workshop.mjs';

/** An HTTP server in this process, which records its requests and ends with `cleanUp`. */
export async function listen(handle) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    const isJson = body !== '' && request.headers['content-type']?.includes('json');
    const { method, headers } = request;
    const url = new URL(request.url, origin);
    const seen = { method, url, headers, body: isJson ? JSON.parse(body) : body || undefined };
    requests.push(seen);
    await handle(seen, response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const dropConnections = () => server.closeAllConnections();
  onCleanUp(() => {
    server.close();
    dropConnections();
  });
  return { origin, requests, dropConnections };
}

/**
 * The workshop at `/mcp` (modern, and legacy with sessions) and at `/sse`.
 * `guard` sees each request first, and keeps it from the workshop by answering it.
 */
export async function hostWorkshop(guard?) {
  const workshop = new Workshop();
  const handler = createMcpHandler(workshop.build, { legacy: 'reject' });
  workshop.notify = handler.notify;
  const serveModern = toNodeHandler(handler);
  const sessions = new Map();
  const connect = async (transport) => {
    await workshop.build({ era: 'legacy' }).connect(transport);
    return transport;
  };
  onCleanUp(() => {
    workshop.tasks.close();
    return Promise.all([handler, ...sessions.values()].map((open) => open.close()));
  });

  const http = await listen(async (seen, response, request) => {
    await guard?.(seen, response);
    if (response.headersSent) return;
    const { url, headers, body } = seen;
    const sessionId = headers['mcp-session-id'] ?? url.searchParams.get('sessionId');
    const scope = sessionId ?? randomUUID();
    if (body) workshop.note(body, scope);
    if (!sessionId) response.on('close', () => workshop.watches.delete(scope));
    if (seen.method === 'DELETE') workshop.watches.delete(scope);

    if (url.pathname === '/sse') {
      const transport = new SSEServerTransport('/messages', response);
      sessions.set(transport.sessionId, transport);
      response.on('close', () => workshop.watches.delete(transport.sessionId));
      return connect(transport);
    }
    if (body?.method === 'initialize' && !sessionId) {
      const options = { sessionIdGenerator: () => scope };
      sessions.set(scope, await connect(new NodeStreamableHTTPServerTransport(options)));
    } else if (!sessionId) return serveModern(request, response, body);

    const session = sessions.get(scope);
    if (!session) return response.writeHead(404).end();
    return url.pathname === '/messages'
      ? session.handlePostMessage(request, response, body)
      : session.handleRequest(request, response, body);
  });

  /** As a restart would, it forgets all sessions and cuts all streams. */
  const restart = () => {
    sessions.clear();
    workshop.watches.clear();
    http.dropConnections();
  };
  return { ...http, workshop, restart };
}

/** The ways to reach a hosted workshop. */
export const HTTP_ROUTES = {
  'modern HTTP': ({ origin }) => ({ url: `${origin}/mcp` }),
  'legacy HTTP': ({ origin }) => ({ url: `${origin}/mcp`, protocol: 'legacy' as const }),
  SSE: ({ origin }) => ({ url: `${origin}/sse`, type: 'sse' as const }),
};

/** A connection to a new workshop, by a name of {@link HTTP_ROUTES} or by `modern stdio`. */
export async function reachWorkshop(route: string) {
  if (route in HTTP_ROUTES) return HTTP_ROUTES[route](await hostWorkshop());
  const script = fileURLToPath(new URL('workshop-stdio.mjs', import.meta.url));
  return { command: process.execPath, args: [script] };
}
