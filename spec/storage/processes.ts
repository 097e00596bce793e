import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { listen } from '../../examples/backend/listen.js';
import { install } from '../interop/conda.js';
import { onCleanUp } from '../support/servers.js';

/** Kills a child now or at `cleanUp`, and waits for its end. */
function killer(child) {
  const exited = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), exited);
  onCleanUp(kill);
  return kill;
}

/** The path of conda-forge's `redis-server`, which is installed at the first call. */
export const redisServer = async () => `${await install('redis', 'redis-server')}/redis-server`;

/** Starts a Redis on loopback that saves nothing, and gives its URL. */
export const startRedis = async () => (await runRedis()).url;

/** As `startRedis`, on a port if one is given, and with a way to kill it. */
export async function runRedis(port?: string, ...options: string[]) {
  const free = await listen(() => undefined);
  await free.close();
  port ??= new URL(free.url).port;
  const args = ['--bind', '127.0.0.1', '--port', port, '--save', '', ...options];
  const child = spawn(await redisServer(), args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const kill = killer(child);
  for await (const line of createInterface(child.stdout))
    if (line.includes('Ready to accept')) return { url: `redis://127.0.0.1:${port}`, port, kill };
  throw new Error('redis-server did not start');
}

/** Starts a script that calls `serveParent`. Gives a way to call its functions, and to kill it. */
export async function startWorker(script: URL, ...args: string[]) {
  const child = fork(script, args, { execArgv: ['--import', 'tsx'] });
  const kill = killer(child);
  const waiting = new Map();
  child.on('message', ({ id, value, error }) =>
    error ? waiting.get(id).reject(error) : waiting.get(id)?.resolve(value),
  );
  await once(child, 'message');
  const ask = (name, ...args) =>
    new Promise((resolve, reject) => {
      child.send({ id: waiting.size, name, args });
      waiting.set(waiting.size, { resolve, reject });
    });
  return { ask, kill };
}
