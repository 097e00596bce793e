// A server that knows each caller by a token, and puts that user's name in all that it sends.
// Usage: accounts.mjs serves /mail and /desk (legacy, with sessions), /drive and /shared (modern), and /stats.
//        accounts.mjs --stdio serves "mail" to the user of the variable TOKEN, and notes its pid in PID_FILE.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const inputSchema = { type: 'object' };
const capabilities = { tools: {} };
const stats = { sockets: 0, wrongTokens: 0, wrongSessions: 0 };
/** The services that all users reach through one client. */
const FOR_ALL = ['shared', 'desk'];

/** A token is `SERVICE-token-USER`. */
function userOf(service, token = '') {
  const [given, user] = token.replace('Bearer ', '').split('-token-');
  if (given !== service) stats.wrongTokens++;
  return user;
}

const toolsOf = (service, user) =>
  (FOR_ALL.includes(service) ? ['ask'] : ['ask', `${service}_of_${user}`]).map((name) => ({
    name,
    inputSchema,
    description: FOR_ALL.includes(service) ? 'For all' : `For ${user}`,
  }));

const questionFor = (service, user) => ({
  method: 'elicitation/create',
  params: {
    message: `${service} asks ${user}`,
    requestedSchema: { type: 'object', properties: { answer: { type: 'string' } } },
  },
});

/** `user` is who has called, and `answeredBy` whose token the answer came with. */
const resultOf = (seen) => ({ content: [{ type: 'text', text: JSON.stringify(seen) }] });

/** The questions that wait for an answer, by id. */
const open = new Map();

/** @param session - What the server keeps between the requests of one session. */
function legacy(service, user, session, { id, method, params, result }, send) {
  const reply = (result) => send({ jsonrpc: '2.0', id, result }, true);
  if (!method) return open.get(id)?.(result, user);
  if (id === undefined) return;
  if (method === 'initialize') {
    const serverInfo = { name: service, version: '1' };
    return reply({ protocolVersion: '2025-11-25', capabilities, serverInfo });
  }
  if (method === 'tools/list') return reply({ tools: toolsOf(service, user) });
  if (method === 'ping') return reply({});
  if (method !== 'tools/call') {
    return send({ jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } }, true);
  }
  // As with an open document, the session's last caller leaves something there.
  const { lastCaller = user } = session;
  session.lastCaller = user;
  const questionId = randomUUID();
  open.set(questionId, (given, answeredBy) => {
    open.delete(questionId);
    reply(
      resultOf({ service, user, answeredBy, lastCaller, ...params.arguments, ...given?.content }),
    );
  });
  send({ jsonrpc: '2.0', id: questionId, ...questionFor(service, user) });
}

function modern(service, user, { method, params }) {
  if (method === 'server/discover') return { supportedVersions: ['2026-07-28'], capabilities };
  if (method === 'tools/list') return { tools: toolsOf(service, user) };
  const { inputResponses, requestState } = params;
  if (!inputResponses) {
    const inputRequests = { q: questionFor(service, user) };
    return { resultType: 'input_required', inputRequests, requestState: user };
  }
  const { content } = inputResponses.q;
  return resultOf({
    service,
    user: requestState,
    answeredBy: user,
    ...params.arguments,
    ...content,
  });
}

/** Each session's state, by its id. */
const sessions = new Map();
const EVENTS = { 'content-type': 'text/event-stream' };

function serveLegacy({ method, headers }, response, service, user, message) {
  const session = headers['mcp-session-id'];
  if (session && sessions.get(session)?.user !== user) stats.wrongSessions++;
  if (method === 'GET') return response.writeHead(200, EVENTS).flushHeaders();
  if (method === 'DELETE') return (sessions.delete(session), response.end());
  if (message.method === 'initialize') {
    const id = randomUUID();
    sessions.set(id, { user });
    response.setHeader('mcp-session-id', id);
  }
  if (message.method && message.id !== undefined) response.writeHead(200, EVENTS);
  else response.writeHead(202).end();
  legacy(service, user, sessions.get(session) ?? {}, message, (out, isLast) =>
    response[isLast ? 'end' : 'write'](`data: ${JSON.stringify(out)}\n\n`),
  );
}

async function serveHttp(request, response) {
  const json = (value, more) =>
    response
      .writeHead(200, { 'content-type': 'application/json', ...more })
      .end(JSON.stringify(value));
  const service = request.url.slice(1);
  if (service === 'stats') {
    // The socket that asks does not count.
    const now = { ...stats, sockets: stats.sockets - 1, sessions: sessions.size };
    return json(now, { connection: 'close' });
  }
  const body = await text(request).catch(() => undefined);
  if (body === undefined) return;
  const message = body && JSON.parse(body);
  const user = userOf(service, request.headers.authorization);
  if (service === 'mail' || service === 'desk')
    return serveLegacy(request, response, service, user, message);
  json({ jsonrpc: '2.0', id: message.id, result: modern(service, user, message) });
}

if (process.argv.includes('--stdio')) {
  appendFileSync(process.env.PID_FILE, `${process.pid}\n`);
  const user = userOf('mail', process.env.TOKEN);
  createInterface({ input: process.stdin }).on('line', (line) =>
    legacy('mail', user, {}, JSON.parse(line), (out) => console.log(JSON.stringify(out))),
  );
} else {
  // It never closes a socket itself, so that one which a client keeps is counted.
  const server = createServer(
    { keepAliveTimeout: 0, headersTimeout: 0, requestTimeout: 0 },
    serveHttp,
  );
  server.on('connection', (socket) => {
    stats.sockets++;
    socket.on('close', () => stats.sockets--);
  });
  server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }, () =>
    console.log(`http://127.0.0.1:${server.address().port}`),
  );
}
