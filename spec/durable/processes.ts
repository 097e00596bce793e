import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { onCleanUp } from '../support/servers.js';
import { openShop } from './shop.mjs';

/** A shop that `cleanUp` closes. */
export async function newShop(options?) {
  const shop = await openShop(options);
  onCleanUp(() => shop.close());
  return shop;
}

/** Runs a script of this folder until it ends by itself, and gives the JSON that it has printed. */
export async function runScript(name: string, ...args: string[]) {
  const script = fileURLToPath(new URL(name, import.meta.url));
  const running = promisify(execFile)(process.execPath, ['--import', 'tsx', script, ...args]);
  onCleanUp(() => running.child.kill('SIGKILL'));
  return JSON.parse((await running).stdout);
}
