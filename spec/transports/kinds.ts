import { listen } from '../servers/sdk-listen.mjs';
import { linesOf, onCleanUp, open, scratchFile, script, until } from '../support/servers.js';

/** The options of the SDK-built server, as `spec/servers/README.md` lists them. */
export interface Kind {
  readonly transport: 'stdio' | 'http' | 'sse' | 'ws';
  readonly sdk: 1 | 2;
  readonly era?: 'legacy' | 'modern' | 'both';
  readonly stateless?: boolean;
  readonly json?: boolean;
  readonly resumable?: boolean;
}

export const STDIO: Kind = { transport: 'stdio', sdk: 1 };
export const MODERN_STDIO: Kind = { transport: 'stdio', sdk: 2, era: 'modern' };
export const HTTP: Kind = { transport: 'http', sdk: 1 };
export const STATELESS: Kind = { ...HTTP, stateless: true };
export const MODERN_HTTP: Kind = { transport: 'http', sdk: 2, era: 'modern' };
export const SSE: Kind = { transport: 'sse', sdk: 1 };
export const MODERN_SSE: Kind = { transport: 'sse', sdk: 2, era: 'modern' };
export const WS: Kind = { transport: 'ws', sdk: 1 };
export const MODERN_WS: Kind = { transport: 'ws', sdk: 2, era: 'modern' };

export const OVER_HTTP = [HTTP, STATELESS, MODERN_HTTP, SSE, MODERN_SSE];
export const REMOTE = [...OVER_HTTP, WS, MODERN_WS];
/** Each transport in each era. */
export const EVERY = [STDIO, MODERN_STDIO, ...REMOTE];

export const VERSIONS = { legacy: '2025-11-25', modern: '2026-07-28', both: '2026-07-28' };

/** A kind in words, for the title of a spec. */
export function titleOf({ transport, sdk, era = 'legacy', ...flags }: Kind) {
  return [
    transport,
    ...Object.keys(flags),
    era === 'both' ? 'both eras' : era,
    `SDK ${sdk}.x`,
  ].join(', ');
}

/** The command line of `sdk.mjs` for these options. */
export const flagsOf = (options: object) =>
  Object.entries(options).flatMap(([key, value]) =>
    value === true ? [`--${key}`] : [`--${key}`, String(value)],
  );

/** A server that the client starts, and starts again. */
function childServer(kind: Kind) {
  const journal = scratchFile('journal');
  const noted = (type: string) =>
    linesOf(journal)
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.type === type);
  return {
    connection: {
      command: process.execPath,
      args: [script('sdk.mjs'), ...flagsOf({ ...kind, journal })],
    },
    noted,
    kill: () => void process.kill(noted('start').at(-1).pid, 'SIGKILL'),
    revive: () => undefined,
  };
}

/** A server in this process, which keeps its port and its journal from one life to the next. */
async function remoteServer(kind: Kind) {
  const journal = [];
  const requests = [];
  const start = (port: number) =>
    listen({
      ...kind,
      port,
      note: (entry) => journal.push(entry),
      intercept(req, res, body) {
        requests.push({ method: req.method, url: req.url, headers: req.headers, body });
        return server.intercept?.(req, res, body);
      },
    });
  const life = await start(0);
  const server = {
    life,
    url: life.url,
    connection: { url: life.url },
    /** Every HTTP request so far. */
    requests,
    /** Sees each request first, and takes it by returning true. */
    intercept: undefined,
    noted: (type: string) => journal.filter((entry) => entry.type === type),
    kill: () => server.life.kill(),
    revive: async () => void (server.life = await start(Number(new URL(life.url).port))),
  };
  onCleanUp(server.kill);
  return server;
}

/** Sets up an SDK-built server, until `cleanUp`. */
export const serverOf = async (kind: Kind) =>
  kind.transport === 'stdio' ? childServer(kind) : remoteServer(kind);

/** A server, and a client that is ready and knows it as `s`. */
export async function connected(kind: Kind, settings = {}) {
  const server = await serverOf(kind);
  const mcp = open({ connections: { s: { ...server.connection, ...settings } } });
  await mcp.ready();
  return { server, mcp };
}

/** The ids of the calls that a server has begun, in any of its lives. */
export const ranAt = (server) => server.noted('call').flatMap(({ id }) => id ?? []);

/** Starts a call that the server holds until `release`, and waits until it is running there. */
export async function hold(mcp, server, id: string, options = {}) {
  const outcome = mcp.callTool('hold', { id }, options).catch((error) => error);
  await until(() => ranAt(server).includes(id));
  return { outcome };
}

/** Waits until the connection `s` is in a state. */
export const reaches = (mcp, state: string) => until(() => mcp.status().s?.state === state);

/** Defines the same specs for each kind. */
export function forEach(kinds: readonly Kind[], define: (kind: Kind) => void) {
  for (const kind of kinds) describe(titleOf(kind), () => define(kind));
}
