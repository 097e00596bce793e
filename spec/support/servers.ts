import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createSyncClient, type ClientOptions, type McpEvent } from '../../src/index.js';

/** The path of a script in `spec/servers`. */
export const script = (name: string) =>
  fileURLToPath(new URL(`../servers/${name}`, import.meta.url));

const cleanups: (() => unknown)[] = [];

/** Registers work for {@link cleanUp}. */
export const onCleanUp = (cleanup: () => unknown) => void cleanups.push(cleanup);

/** Ends all that the helpers here have started, last first. Give it to `afterEach`. */
export async function cleanUp() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

/** A stdio connection to the faulty server. */
export const faulty = (...args: string[]) => ({
  command: process.execPath,
  args: [script('faulty.mjs'), ...args],
});

/** A stdio connection to the SDK's server-everything. */
export const everything = () => ({
  command: process.execPath,
  args: [
    createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js'),
    'stdio',
  ],
});

/** Starts a script that prints its URL as its first line. */
export async function serve(name: string, ...args: string[]) {
  const child = spawn(process.execPath, [script(name), ...args], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  const kill = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  onCleanUp(kill);
  const [url] = await once(createInterface({ input: child.stdout }), 'line');
  return { url: url as string, port: new URL(url).port, pid: child.pid as number, kill };
}

/** Starts the faulty server on HTTP or SSE. */
export const serveFaulty = (transport: 'http' | 'sse', ...args: string[]) =>
  serve('faulty.mjs', '--transport', transport, ...args);

/** A sync client that is closed by {@link cleanUp}, with all its events so far. */
export function open(options: ClientOptions) {
  const mcp = createSyncClient(options);
  const events: McpEvent[] = [];
  mcp.async.events$.subscribe((event) => events.push(event));
  onCleanUp(() => mcp.close());
  return Object.assign(mcp, { events });
}

/** Waits until a condition holds, and gives its value. */
export async function until<T>(condition: () => T | Promise<T>) {
  for (let tries = 0; tries < 2000; tries++) {
    const value = await condition();
    if (value) return value;
    await delay(10);
  }
  throw new Error(`Never true: ${String(condition)}`);
}

/** The error that a promise rejects with. */
export const failure = (promise: Promise<unknown>) =>
  promise.then(
    () => Promise.reject(new Error('Expected a failure')),
    (error) => error,
  );

/** The JSON in a result's first text. */
export const jsonOf = (result) => JSON.parse(result.content[0].text);

/** A path in a folder that {@link cleanUp} removes. */
export function scratchFile(name: string) {
  const folder = mkdtempSync(join(tmpdir(), 'rxmcp-'));
  onCleanUp(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, name);
}

/** The lines of a file that may not exist yet. */
export const linesOf = (path: string) =>
  existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];

/** Whether a process runs. One that has died and only waits to be reaped does not. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  const { error, stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], {
    encoding: 'utf8',
  });
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout);
}

/** A `--pid-file` for a server. Those of its processes that a failing spec leaves are killed by {@link cleanUp}. */
export function pidFile() {
  const path = scratchFile('pids');
  const all = () => linesOf(path).map(Number);
  const running = () => all().filter(isRunning);
  onCleanUp(() => running().forEach((pid) => process.kill(pid, 'SIGKILL')));
  return { args: ['--pid-file', path], all, running };
}

/** A stdio connection to the quirky server. */
export const quirky = (...args: string[]) => ({
  command: process.execPath,
  args: [script('quirky.mjs'), ...args],
});

/** The names in a client's catalog. */
export const namesOf = async (mcp) => (await mcp.tools()).map(({ name }) => name);

/** The messages of a client's `warning` events so far. */
export const warningsOf = ({ events }) =>
  events.filter(({ type }) => type === 'warning').map(({ message }) => message);
