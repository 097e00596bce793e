// Runs examples/backend as a user does, and reads what it prints.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { freePort } from '../interop/nginx.js';
import { onCleanUp, scratchFile } from '../support/servers.js';

/** Starts the example. Its `env` starts it again, on the same ports and files. */
export async function startBackend(given = {}) {
  const ports = { PORT: `${await freePort()}`, DEMO_PORT: `${await freePort()}` };
  const env = { ...ports, DATA_DIR: scratchFile('data'), REDIS_URL: '', MODEL: '', ...given };
  const child = spawn(process.execPath, ['--import', 'tsx', 'examples/backend/main.ts'], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exit = once(child, 'exit');
  const stop = () => (child.kill(), exit);
  onCleanUp(stop);
  const lines: string[] = [];
  const url = await new Promise<string>((resolve, reject) => {
    void exit.then(() => reject(new Error('The example did not start.')));
    createInterface(child.stdout).on('line', (line) => {
      lines.push(line);
      if (line.startsWith('Open ')) resolve(line.slice('Open '.length));
    });
  });
  const printed = (pattern: RegExp) => lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);
  return { url, env, stop, printed, done: () => printed(/^Office: (.*)/) };
}

/** A user's side of the HTTP API at `url`, with a cookie. */
export function userAt(url: string, id = crypto.randomUUID()) {
  const headers = { cookie: `user=${id}`, 'content-type': 'application/json' };
  const send = (to, init?) =>
    fetch(new URL(to, url), {
      ...init,
      headers: { ...headers, ...init?.headers },
      redirect: 'manual',
    });
  const post = (path, body = {}) =>
    send(`/api/${path}`, { method: 'POST', body: JSON.stringify(body) });
  return {
    id,
    send,
    post,
    say: async (text) => (await (await post('chat', { text })).json()).at(-1),
    /** Begins a sign-in, agrees to it, and gives the path of its callback. */
    async callback() {
      const page = (await (await post('servers/office/sign-in')).json()).url;
      const { headers } = await fetch(page, { redirect: 'manual' });
      const { pathname, search } = new URL(headers.get('location')!);
      return pathname + search;
    },
  };
}
