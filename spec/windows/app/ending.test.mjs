import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { about, ask, BATCH, folderWith, here, isRunning, open, SERVER, until } from './support.mjs';

const exe = (...args) => ({ command: process.execPath, args: [SERVER, ...args] });
const cmd = (...args) => ({ command: folderWith({ 'server.cmd': BATCH })('server.cmd'), args });

for (const [kind, server] of Object.entries({ exe, cmd })) {
  test(`close() lets an .${kind} save, and ends what it has left running`, async () => {
    const saved = folderWith()('saved');
    const { pids } = await about(server('--save', saved, '--grandchild'));
    assert.ok(existsSync(saved));
    assert.deepEqual(pids.map(isRunning), [false, false]);
  });

  test(`close() ends an .${kind} that ignores the end of its input`, async () => {
    const { pids } = await about(server('--stubborn', '--grandchild'));
    assert.deepEqual(pids.map(isRunning), [false, false]);
  });
}

test('the child of a server that has crashed is ended', async (t) => {
  const mcp = open(exe('--grandchild'));
  t.after(() => mcp.close());
  const { pids } = await ask(mcp);
  await assert.rejects(mcp.callTool('crash'));
  await until(() => !pids.some(isRunning));
});

for (const [ending, code] of Object.entries({ exit: 0, throw: 1 })) {
  test(`a host that ends by ${ending} lets its server save, and leaves nothing`, async () => {
    const saved = folderWith()('saved');
    const args = [here('host.mjs'), ending, '--save', saved, '--stubborn', '--grandchild'];
    const { status, stdout } = spawnSync(process.execPath, args);
    assert.equal(status, code);
    assert.ok(existsSync(saved));
    await until(() => !JSON.parse(stdout).some(isRunning));
  });
}
