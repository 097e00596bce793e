import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ask, BATCH, folderWith, here, isRunning, open, SERVER, until } from './support.mjs';

const RXMCP = here('node_modules/.bin/rxmcp.cmd');
const path = folderWith({
  'server.cmd': BATCH,
  'mcp.json': JSON.stringify({ mcpServers: { s: { command: 'node', args: [SERVER] } } }),
});

/** Runs the command as it is typed at cmd's prompt. */
const typed = (line) =>
  spawnSync(`"${RXMCP}" ${line}`, { shell: true, cwd: path(), encoding: 'utf8' });

test('status shows the servers of a file', () => {
  const { status, stdout, stderr } = typed(`status "${path('mcp.json')}"`);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^s +ready/m);
});

test('call passes JSON, and the arguments of a .cmd server', () => {
  const { stdout, stderr } = typed(String.raw`call about "{\"a\":\"b c\"}" -- .\server.cmd "d e"`);
  const { given, args } = JSON.parse(stdout || assert.fail(stderr));
  assert.deepEqual([given, args], [{ a: 'b c' }, ['d e']]);
});

test('a server that is down gives an exit code', () => {
  const { status, stdout, stderr } = typed('status -- no-such-server');
  assert.notEqual(status, 0);
  assert.match(stdout + stderr, /no-such-server/);
});

test('types writes a file', () => {
  assert.equal(typed('types mcp.json > tools.ts').status, 0);
  assert.match(readFileSync(path('tools.ts'), 'utf8'), /about/);
});

test("serve is a server for a host, and keeps its cache in the user's folder", async () => {
  const mcp = open({ command: RXMCP, args: ['serve', path('mcp.json')] });
  const cache = join(process.env.APPDATA, 'rxmcp/Config');
  const { pids } = await ask(mcp).finally(() => mcp.close());
  await until(() => !pids.some(isRunning));
  assert.ok(readdirSync(cache).some((name) => name.length === 64));
});
