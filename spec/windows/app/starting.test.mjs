import assert from 'node:assert/strict';
import { copyFileSync, existsSync } from 'node:fs';
import { test } from 'node:test';
import { about, BATCH, folderWith, here, SERVER } from './support.mjs';

const ARGS = ['a b', '', 'say "hi"', 'a&b', 'x & y', 'C:\\a b\\', 'a|b', '<a>', '(a)', 'a^b', 'ü'];
const pathsOf = ({ env }) => Object.entries(env).filter(([name]) => /^path$/i.test(name));

test('this is Windows', () => assert.equal(process.platform, 'win32'));

test('an .exe gets its arguments and cwd as written, in a folder with a space and &', async () => {
  const path = folderWith({}, 'R & D');
  copyFileSync(process.execPath, path('my server.exe'));
  const args = [...ARGS, '%PATH%', 'a\nb'];
  const seen = await about({
    command: path('my server.exe'),
    args: [SERVER, ...args],
    cwd: path(),
  });
  assert.deepEqual([seen.args, seen.cwd], [args, path()]);
});

for (const folder of ['My Tools', 'R & D']) {
  test(`a .cmd in "${folder}" gets its arguments as written`, async () => {
    const path = folderWith({ 'my server.cmd': BATCH }, folder);
    assert.deepEqual((await about({ command: path('my server.cmd'), args: ARGS })).args, ARGS);
  });
}

test('an argument of a .cmd is never run as a command', async () => {
  const path = folderWith({ 'server.cmd': BATCH });
  const args = ['" & echo text > made.txt & "', '{"url":"/?a=1&b=2"}'];
  const seen = await about({ command: path('server.cmd'), args, cwd: path() });
  assert.equal(existsSync(path('made.txt')), false);
  assert.deepEqual(seen.args, args);
});

test('npx starts an installed server', async () => {
  const args = ['--offline', '--no-update-notifier', 'windows-server', 'a b'];
  assert.deepEqual((await about({ command: 'npx', args, cwd: here('') })).args, ['a b']);
});

for (const name of ['Path', 'PATH', 'path']) {
  test(`${name} in env finds the command, and replaces the inherited one`, async () => {
    const path = folderWith({ 'found.cmd': BATCH });
    const seen = await about({ command: 'found', env: { [name]: path() } });
    assert.deepEqual(
      pathsOf(seen).map(([, value]) => value),
      [path()],
    );
  });
}

test('a child inherits what Windows needs, and no secret', async () => {
  process.env.MY_TOKEN = 'secret';
  const seen = await about({ command: 'node', args: [SERVER] });
  const names = Object.keys(seen.env).map((name) => name.toUpperCase());
  for (const name of ['SYSTEMROOT', 'APPDATA', 'TEMP', 'PATH']) assert.ok(names.includes(name));
  assert.ok(!names.includes('MY_TOKEN'));
});

test('a command that does not exist is named', async () => {
  await assert.rejects(about({ command: 'no-such-server' }), (error) =>
    `${error.message} ${error.cause?.message}`.includes('no-such-server'),
  );
});
