// Serves the SDK-built server on loopback: Streamable HTTP in all its forms, SSE and WebSocket.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createApp } from './sdk-app.mjs';

const notFound = (res) => {
  const error = { code: -32001, message: 'Session not found' };
  res.writeHead(404, { 'content-type': 'application/json' });
  res.end(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
};

/** Keeps every event, so that a stream can be resumed from any of them. */
function eventStore() {
  const events = [];
  return {
    storeEvent: async (stream, message) => String(events.push({ stream, message })),
    async replayEventsAfter(last, { send }) {
      const { stream } = events[last - 1];
      for (let index = Number(last); index < events.length; index++) {
        if (events[index].stream === stream) await send(String(index + 1), events[index].message);
      }
      return stream;
    },
  };
}

async function stateful(app, { json: enableJsonResponse, resumable }) {
  const Transport = await app.line.http();
  const sessions = new Map();
  return {
    sessions,
    async route(req, res, body) {
      const id = req.headers['mcp-session-id'];
      if (id !== undefined) return sessions.get(id)?.handleRequest(req, res, body) ?? notFound(res);
      const transport = new Transport({
        enableJsonResponse,
        ...(resumable && { eventStore: eventStore(), retryInterval: 20 }),
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
        onsessionclosed: (id) => sessions.delete(id),
      });
      await app.serve(transport);
      await transport.handleRequest(req, res, body);
    },
  };
}

async function stateless(app, { json: enableJsonResponse }) {
  const Transport = await app.line.http();
  app.stateless = true;
  return {
    async route(req, res, body) {
      if (req.method !== 'POST') return res.writeHead(405).end();
      const transport = new Transport({ enableJsonResponse, sessionIdGenerator: undefined });
      res.on('close', () => transport.close());
      await app.serve(transport);
      await transport.handleRequest(req, res, body);
    },
  };
}

async function modern(app, { era, json }) {
  const { createMcpHandler } = await import('@modelcontextprotocol/server');
  const { toNodeHandler } = await import('@modelcontextprotocol/node');
  const handler = createMcpHandler(app.instance, {
    legacy: era === 'modern' ? 'reject' : 'stateless',
    responseMode: json ? 'json' : 'auto',
    logger: { warn() {} },
  });
  app.notify = handler.notify;
  return { route: toNodeHandler(handler), close: handler.close };
}

async function sse(app) {
  const { SSEServerTransport } = await import('@modelcontextprotocol/sdk/server/sse.js');
  const sessions = new Map();
  return {
    sessions,
    async route(req, res, body) {
      const { pathname, searchParams } = new URL(req.url, 'http://127.0.0.1');
      if (pathname === '/messages') {
        const session = sessions.get(searchParams.get('sessionId'));
        return session?.handlePostMessage(req, res, body) ?? notFound(res);
      }
      if (req.method !== 'GET') return res.writeHead(405).end();
      const transport = new SSEServerTransport('/messages', res);
      sessions.set(transport.sessionId, transport);
      res.on('close', () => sessions.delete(transport.sessionId));
      await app.serve(transport);
    },
  };
}

async function ws(app) {
  const { WebSocketServer } = await import('ws');
  const sockets = new WebSocketServer({ noServer: true });
  const accept = (socket) => {
    const transport = {
      async start() {
        socket.on('message', (data) => transport.onmessage?.(JSON.parse(data)));
        socket.resume();
      },
      send: async (message) => socket.send(JSON.stringify(message)),
      close: async () => socket.close(),
    };
    socket.pause();
    socket.on('error', () => {}).on('close', () => transport.onclose?.());
    return app.serve(transport);
  };
  return {
    sessions: sockets.clients,
    route: (_, res) => res.writeHead(426).end(),
    upgrade: (req, head) => sockets.handleUpgrade(req, req.socket, head, accept),
  };
}

function servingFor({ transport, era = 'legacy', stateless: noSessions }) {
  if (transport !== 'http') return { sse, ws }[transport];
  return era !== 'legacy' ? modern : noSessions ? stateless : stateful;
}

/**
 * Starts one life of the server. `intercept(req, res, body)` sees each request first, and takes it
 * by returning true. `kill` does to the clients what the death of a process would.
 */
export async function listen(options) {
  const { transport, port = 0, intercept } = options;
  const app = await createApp(options);
  const serving = await servingFor(options)(app, options);
  const sockets = new Set();
  const listener = createServer(async (req, res) => {
    try {
      const body = req.method === 'POST' ? await json(req) : undefined;
      if ((await intercept?.(req, res, body)) !== true) await serving.route(req, res, body);
    } catch {
      res.destroy();
    }
  });
  listener.on('connection', (socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)).on('error', () => {}));
  });
  listener.on('upgrade', async (req, socket, head) => {
    const res = {
      writeHead: (status) => ({ end: () => socket.end(`HTTP/1.1 ${status} No\r\n\r\n`) }),
    };
    if ((await intercept?.(req, res)) !== true) serving.upgrade(req, head);
  });
  await once(listener.listen(port, '127.0.0.1'), 'listening');

  const scheme = transport === 'ws' ? 'ws' : 'http';
  return {
    url: `${scheme}://127.0.0.1:${listener.address().port}/${transport === 'sse' ? 'sse' : 'mcp'}`,
    sessions: serving.sessions,
    route: serving.route,
    sockets,
    async kill() {
      const closed = new Promise((resolve) => listener.close(resolve));
      for (const socket of sockets) socket.destroy();
      await Promise.all([closed, app.close(), serving.close?.()]);
    },
  };
}
