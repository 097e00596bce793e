import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { loadConfig, watchConfig } from 'rxmcp/config';
import { about, BATCH, folderWith, SERVER, until } from './support.mjs';

const fileOf = (s) => JSON.stringify({ mcpServers: { s } }, null, 2).replaceAll('\n', '\r\n');
const startedFrom = async (file) => about((await loadConfig(file)).connections.s);

for (const encoding of ['utf8', 'utf16le']) {
  test(`a file with CRLF and the mark of ${encoding} starts its server`, async () => {
    const args = ['C:\\Users\\Zoë\\new folder'];
    const text = fileOf({ command: 'node', args: [SERVER, ...args] });
    const path = folderWith({ 'mcp.json': Buffer.from(`\uFEFF${text}`, encoding) });
    assert.deepEqual((await startedFrom(path('mcp.json'))).args, args);
  });
}

test('the usual "cmd /c" entry starts its server', async () => {
  const path = folderWith({
    'mcp.json': fileOf({ command: 'cmd', args: ['/c', 'node', SERVER, 'a b'] }),
  });
  assert.deepEqual((await startedFrom(path('mcp.json'))).args, ['a b']);
});

test('placeholders give Windows paths, and variables in any case', async () => {
  const args = ['${workspaceFolder}', '${userHome}', '${env:appdata}'];
  const path = folderWith({
    'bin/server.cmd': BATCH,
    '.vscode/mcp.json': fileOf({ command: '${workspaceFolder}/bin/server.cmd', args }),
  });
  const { USERPROFILE, APPDATA } = process.env;
  const seen = await startedFrom(path('.vscode/mcp.json'));
  assert.deepEqual(seen.args, [path(), USERPROFILE, APPDATA]);
});

test('a watched file is followed', async (t) => {
  const path = folderWith({ 'mcp.json': fileOf({ command: 'first' }) });
  let command;
  const watching = watchConfig(path('mcp.json')).subscribe(
    (connections) => (command = connections.s.command),
  );
  t.after(() => watching.unsubscribe());
  await until(() => command === 'first');
  writeFileSync(path('mcp.json'), fileOf({ command: 'second' }));
  await until(() => command === 'second');
});
