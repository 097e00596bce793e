// The stdio, Streamable HTTP and legacy HTTP+SSE transports of the faulty server.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setImmediate as tick, setTimeout as delay } from 'node:timers/promises';

/** Returns an ordered writer that applies the byte-level faults. It resolves once the text is flushed. */
function createWriter(stream, faults) {
  let queue = Promise.resolve();
  const put = (chunk) => new Promise((resolve) => stream.write(chunk, resolve));
  async function write(text) {
    const bytes = Buffer.from(faults.has('crlf') ? text.replaceAll('\n', '\r\n') : text);
    let start = 0;
    for (let i = 0; faults.has('split-utf8') && i < bytes.length; i++) {
      if (bytes[i] < 0x80) continue;
      await put(bytes.subarray(start, (start = i + 1)));
      await delay(2); // lets the reader see each piece on its own
    }
    await put(bytes.subarray(start));
  }
  return (text) => (queue = queue.then(() => write(text)));
}

function stdio(server, { faults }) {
  const write = createWriter(process.stdout, faults);
  const noise = faults.has('banner') ? 'debug: this line is not JSON\n' : '';
  const send = (messages) =>
    write(noise + messages.map((message) => `${JSON.stringify(message)}\n`).join(''));
  const session = server.openSession('stdio', send);
  const exit = () => faults.has('ignore-term') || process.exit(0);

  if (noise) write('Faulty server v1.0.0\n\n{ starting up...\n');
  process.stdout.on('error', exit);
  createInterface({ input: process.stdin })
    .on('line', async (line) => {
      try {
        if (line.trim()) await server.handle(session, JSON.parse(line), send);
      } catch {
        send([{ jsonrpc: '2.0', id: null, error: { code: -32700, message: 'Parse error' } }]);
      }
    })
    .on('close', () =>
      tick()
        .then(() => write(''))
        .then(exit),
    );
}

const events = (messages) =>
  messages.map((message) => `event: message\ndata: ${JSON.stringify(message)}\n\n`).join('');
const status = (res, code, headers) => void res.writeHead(code, headers).end();

/** Answers 404 for an unknown session, with the same body as the official server. */
function sessionNotFound(res, faults) {
  if (faults.has('bare-404')) return status(res, 404);
  const body = { jsonrpc: '2.0', id: null, error: { code: -32001, message: 'Session not found' } };
  res.writeHead(404, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function openStream(res, faults) {
  res
    .writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' })
    .flushHeaders();
  return createWriter(res, faults);
}

/** Serves `route` on the loopback interface and prints the URL of `path`. */
function listen(path, { faults, port }, route) {
  let throttle = faults.has('429-once') && (faults.get('429-once') ?? 'tools/call');
  const listener = createServer(async (req, res) => {
    try {
      const message = req.method === 'POST' ? await json(req) : undefined;
      if (!throttle || message?.method !== throttle)
        return await route(req, res, new URL(req.url, 'http://127.0.0.1'), message);
      throttle = false;
      status(res, 429, { 'retry-after': '1' });
    } catch {
      if (res.headersSent) res.destroy();
      else status(res, 400);
    }
  });
  listener.listen(port, '127.0.0.1', () =>
    console.log(`http://127.0.0.1:${listener.address().port}${path}`),
  );
}

function http(server, options) {
  const { faults } = options;
  let drops = faults.has('drop-stream') ? Number(faults.get('drop-stream') ?? 1) : 0;

  async function post(res, session, message) {
    if (message.id === undefined || message.method === undefined) {
      await server.handle(session, message, () => {});
      return status(res, 202);
    }
    // Tool calls are answered on an event stream, everything else as plain JSON.
    const streamed = message.method === 'tools/call';
    const write = streamed ? openStream(res, faults) : createWriter(res, faults);
    if (!streamed) res.setHeader('content-type', 'application/json');
    if (streamed && message.params?.name !== 'stats' && drops-- > 0) {
      server.handle(session, message, () => {}); // the tool runs, but its answer is lost
      await write(': working\n\n');
      await delay(50);
      return res.destroy();
    }
    let written;
    await server.handle(
      session,
      message,
      (messages) => (written = write(streamed ? events(messages) : JSON.stringify(messages[0]))),
    );
    await written;
    res.end();
  }

  listen('/mcp', options, (req, res, url, message) => {
    if (url.pathname !== '/mcp') return status(res, 404);
    if (req.method === 'DELETE') server.stats.deletes++;
    const id = req.headers['mcp-session-id'];
    if (id === undefined) {
      if (message?.method === 'initialize') {
        const session = server.openSession(randomUUID());
        return post(res.setHeader('mcp-session-id', session.id), session, message);
      }
      return message && !server.knows(message.method)
        ? post(res, server.openSession(), message)
        : status(res, 400);
    }
    const session = server.sessions.get(id);
    if (!session || session.expired) return sessionNotFound(res, faults);
    if (req.method === 'POST') return post(res, session, message);
    if (req.method === 'DELETE') {
      server.sessions.delete(id);
      session.stream?.end();
      return status(res, 200);
    }
    if (req.method !== 'GET') return status(res, 405);
    if (session.stream) return status(res, 409);
    const write = openStream(res, faults);
    Object.assign(session, { stream: res, push: (messages) => write(events(messages)) });
    res
      .on('error', () => {})
      .on('close', () => Object.assign(session, { stream: undefined, push: undefined }));
  });
}

function sse(server, options) {
  listen('/sse', options, (req, res, url, message) => {
    if (url.pathname === '/sse') {
      if (req.method !== 'GET') return status(res, 405);
      const write = openStream(res, options.faults);
      const { id } = server.openSession(randomUUID(), (messages) => write(events(messages)));
      res.on('close', () => server.sessions.delete(id));
      return write(`event: endpoint\ndata: /messages?sessionId=${id}\n\n`);
    }
    if (url.pathname !== '/messages' || !message) return status(res, 404);
    const session = server.sessions.get(url.searchParams.get('sessionId'));
    if (!session || session.expired) return sessionNotFound(res, options.faults);
    status(res, 202);
    return server.handle(session, message, session.push);
  });
}

export const transports = { stdio, http, sse };
