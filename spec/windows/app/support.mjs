import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { createSyncClient, resultText } from 'rxmcp';

export const here = (name) => join(import.meta.dirname, name);
export const SERVER = here('server.mjs');
/** A batch file that starts the server, as those of npm do. */
export const BATCH = `@echo off\r\n"${process.execPath}" "${SERVER}" %*\r\n`;

/** Makes a folder with these files, and gives the function that names a path in it. */
export function folderWith(files = {}, name = 'Grüße 1') {
  const root = join(mkdtempSync(join(tmpdir(), 'rxmcp ')), name);
  mkdirSync(root);
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), content);
  }
  return (file = '') => join(root, file);
}

export const open = (s) =>
  createSyncClient({ connections: { s }, requestTimeoutMs: 60_000, startupWaitMs: 60_000 });

export const ask = async (mcp) =>
  JSON.parse(resultText(await mcp.connection('s').callTool('about')));

/** Starts a server, asks how it was started, and closes it. */
export async function about(connection) {
  const mcp = open(connection);
  return ask(mcp).finally(() => mcp.close());
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export async function until(isMet) {
  for (let tries = 0; tries < 1500; tries++) {
    if (await isMet()) return;
    await delay(20);
  }
  throw new Error(`Never true: ${isMet}`);
}
