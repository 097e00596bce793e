import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import {
  createMcpHandler,
  deserializeMessage,
  localhostAllowedOrigins,
  validateOriginHeader,
} from '@modelcontextprotocol/server';
import type { McpServer, Transport } from '@modelcontextprotocol/server';
import { WebSocketServer, type WebSocket } from 'ws';

export type TransportName = 'http' | 'sse' | 'ws';
type Factory = () => McpServer;

const isLocalOrigin = localhostOriginValidation();

/** Lets pages from this machine in. Gives `false` if it has answered the request itself. */
export function cors(request: IncomingMessage, response: ServerResponse): boolean {
  if (!isLocalOrigin(request, response)) return false;
  const { origin, 'access-control-request-headers': asked = '' } = request.headers;
  if (origin) response.setHeader('Access-Control-Allow-Origin', origin);
  response.setHeader(
    'Access-Control-Expose-Headers',
    'Mcp-Session-Id, WWW-Authenticate, Retry-After',
  );
  if (request.method !== 'OPTIONS') return true;
  response.setHeader('Access-Control-Allow-Methods', 'GET, POST, DELETE');
  // Tools name their own Mcp-Param-* headers, so no fixed list would do.
  response.setHeader('Access-Control-Allow-Headers', asked);
  response.writeHead(204).end();
  return false;
}

function overHttp(factory: Factory): Server {
  const handle = toNodeHandler(createMcpHandler(factory));
  return createServer((request, response) => cors(request, response) && handle(request, response));
}

function overSse(factory: Factory): Server {
  const sessions = new Map<string | null, SSEServerTransport>();
  return createServer(async (request, response) => {
    if (!cors(request, response)) return;
    if (request.method === 'GET') {
      const transport = new SSEServerTransport('/messages', response);
      sessions.set(transport.sessionId, transport);
      response.on('close', () => sessions.delete(transport.sessionId));
      return factory().connect(transport as Transport);
    }
    const session = sessions.get(new URLSearchParams(request.url?.split('?')[1]).get('sessionId'));
    if (session) await session.handlePostMessage(request, response);
    else response.writeHead(404).end();
  });
}

function socketTransport(socket: WebSocket): Transport {
  const transport: Transport = {
    start: async () => {
      socket.on('close', () => transport.onclose?.());
      socket.on('error', (error) => transport.onerror?.(error));
      socket.on('message', (data) => {
        try {
          transport.onmessage?.(deserializeMessage(String(data)));
        } catch {
          socket.close(1007, 'Not a JSON-RPC message');
        }
      });
    },
    send: async (message) => socket.send(JSON.stringify(message)),
    close: async () => socket.close(),
  };
  return transport;
}

function overWebSocket(factory: Factory): Server {
  const server = createServer((_request, response) => response.writeHead(426).end());
  // CORS does not cover WebSockets, so the server has to look at the origin itself.
  const verifyClient = ({ origin }: { origin?: string }) =>
    validateOriginHeader(origin, localhostAllowedOrigins()).ok;
  new WebSocketServer({ server, verifyClient }).on('connection', (socket) =>
    factory().connect(socketTransport(socket)),
  );
  return server;
}

const servers = { http: overHttp, sse: overSse, ws: overWebSocket };

/** Serves an MCP server on a free loopback port. After `stop()`, `start()` takes the same port. */
export async function serve(transport: TransportName, factory: Factory) {
  const server = servers[transport](factory);
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    transport,
    url: `${transport === 'ws' ? 'ws' : 'http'}://127.0.0.1:${port}/mcp`,
    get running() {
      return server.listening;
    },
    async start() {
      if (!server.listening) await once(server.listen(port, '127.0.0.1'), 'listening');
    },
    /** Goes down as a crash would, with no goodbye. */
    async stop() {
      if (!server.listening) return;
      const closed = once(server.close(), 'close');
      sockets.forEach((socket) => socket.destroy());
      await closed;
    },
  };
}

export type RunningServer = Awaited<ReturnType<typeof serve>>;
