import { expect } from 'chai';
import { faulty, jsonOf, open, serveFaulty, until } from '../support/servers.js';
import { ranAt } from '../transports/kinds.js';

/** A client that is ready, and knows the faulty server as `s`. */
export async function connectFaulty(transport: 'stdio' | 'http' | 'sse', ...args: string[]) {
  const s =
    transport === 'stdio' ? faulty(...args) : { url: (await serveFaulty(transport, ...args)).url };
  const mcp = open({ connections: { s } });
  await mcp.ready();
  return mcp;
}

/** Makes `count` calls at once. Each must get its own answer, and must have run once. */
export async function expectEachRunsOnce(mcp, server, count: number) {
  const ids = Array.from({ length: count }, (_, index) => `call ${index}`);
  const results = await Promise.all(ids.map((id) => mcp.callTool('echo', { id })));
  expect(results.map((result) => jsonOf(result).arguments.id)).to.deep.equal(ids);
  expect(ranAt(server)).to.have.members(ids);
}

/** Makes a call that must succeed. */
export async function expectToWork(mcp) {
  expect(jsonOf(await mcp.callTool('echo')).tool).to.equal('echo');
}

/** An `intercept` that answers the first `times` calls of tools in its own way. */
export const onCalls =
  (answer, times = Infinity) =>
  (req, res, body) =>
    body?.method === 'tools/call' && times-- > 0 && (answer(res, body, req), true);

/** Begins an event stream. */
export const startEvents = (res) => res.writeHead(200, { 'content-type': 'text/event-stream' });

/** The states that the connections have been in, without repeats in a row. */
export const statesOf = ({ events }) =>
  events
    .flatMap(({ status }) => status?.state ?? [])
    .filter((state, at, all) => state !== all[at - 1]);

/** An `intercept` that keeps a request waiting until the client hangs up, which the server sees only while it reads. */
export const neverAnswer = ({ socket }) => !!socket.on('end', () => socket.destroy()).resume();

/** For specs that pass through a reconnect but are not about it. */
export const QUICK = { reconnect: { initialDelayMs: 10 } };

const sessionOf = ({ headers, url }) =>
  headers['mcp-session-id'] ?? /sessionId=(.*)/.exec(url)?.[1];

/** From now on, the sessions that the server has get this answer. */
export function forget(server, [status, body]) {
  const forgotten = new Set(server.life.sessions.keys());
  server.intercept = (req, res) =>
    forgotten.has(sessionOf(req)) && !!res.writeHead(status).end(body);
}

/** Breaks all of a server's sockets, and lets it live on. */
export const cutAll = ({ life }) => life.sockets.forEach((socket) => socket.destroy());

/** Starts a call that the server holds, and waits until its response has begun to arrive. */
export async function streaming(mcp, args) {
  let begun = false;
  const outcome = mcp
    .callTool('hold', args, { onProgress: () => (begun = true) })
    .catch((error) => error);
  await until(() => begun);
  return { outcome };
}
