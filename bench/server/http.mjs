// Forked with a number of ports. Each serves /ERA/TOOLS/NAME; the parent is sent their origins.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createResponder } from './protocol.mjs';

const responders = new Map();
const toEvent = (message) => `event: message\ndata: ${JSON.stringify(message)}\n\n`;

async function respond(path, message, response) {
  const [, era, tools, name] = path.split('/');
  if (!responders.has(path)) {
    responders.set(path, createResponder({ era, name, tools: Number(tools) }));
  }
  const openStream = () => response.setHeader('content-type', 'text/event-stream');
  const reply = await responders.get(path)(message, async (messages) => {
    if (!response.headersSent) openStream();
    if (!response.write(messages.map(toEvent).join(''))) await once(response, 'drain');
  });
  if (response.headersSent) return response.end(toEvent(reply));
  if (message.method === 'initialize') response.setHeader('mcp-session-id', 'bench');
  // As the SDK's servers do by default: events in the legacy era, JSON in the modern one.
  if (era === 'legacy' && reply.result) return openStream().end(toEvent(reply));
  response.statusCode = reply.error?.code === -32601 ? 400 : 200;
  response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
}

function handle(request, response) {
  if (request.method !== 'POST') return response.writeHead(405).end();
  let body = '';
  request.setEncoding('utf8');
  request.on('data', (chunk) => (body += chunk));
  request.on('end', () => {
    const message = JSON.parse(body);
    if ('id' in message) respond(request.url, message, response);
    else response.writeHead(202).end();
  });
}

async function listen() {
  // A client's sockets stay open while the other clients take their turns.
  const server = createServer({ keepAliveTimeout: 600_000 }, handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

process.on('disconnect', () => process.exit());
process.send(await Promise.all(Array.from({ length: Number(process.argv[2]) }, listen)));
