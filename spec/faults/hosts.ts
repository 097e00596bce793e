import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onCleanUp, script } from '../support/servers.js';

/** Runs `host.ts`, and waits until it has a call in flight on each connection that came up. */
export async function startHost(ending: string, options: object) {
  const args = ['--import', 'tsx', script('host.ts'), ending, JSON.stringify(options)];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, stderr }));
  onCleanUp(() => (child.kill('SIGKILL'), ended));
  const [ready] = await once(createInterface({ input: child.stdout }), 'line');
  return { child, ended, ready };
}
