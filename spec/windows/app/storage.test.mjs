import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, utimesSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { fileStorage } from 'rxmcp/storage';
import { folderWith, here, until } from './support.mjs';

/** Runs a function on the storage, in another process. */
function elsewhere(folder, work) {
  const script = `import { fileStorage } from 'rxmcp/storage';
    await (${work})(fileStorage(process.argv[1]));`;
  const args = ['--input-type=module', '-e', script, folder];
  return promisify(execFile)(process.execPath, args, { cwd: here('') });
}

async function withKey(value) {
  const path = folderWith();
  const storage = fileStorage(path());
  await storage.set('key', value);
  const file = path(readdirSync(path()).find((name) => name.length === 64));
  return { storage, folder: path(), file };
}

test('two processes lose no update, while a third reads', async () => {
  const { storage, folder } = await withKey('0');
  async function count(storage) {
    const increment = async () => storage.set('key', String(Number(await storage.get('key')) + 1));
    for (let turn = 0; turn < 25; turn++) await storage.lock('key', increment);
  }
  let isCounting = true;
  const read = async () => {
    for (; isCounting; await delay(1)) assert.match(await storage.get('key'), /^\d+$/);
  };
  const counting = Promise.all([elsewhere(folder, count), elsewhere(folder, count)]);
  await Promise.all([read(), counting.finally(() => (isCounting = false))]);
  assert.equal(await storage.get('key'), '50');
  assert.equal(readdirSync(folder).length, 2);
});

test('a write waits for a reader that has the file open', async () => {
  const { storage, file } = await withKey('old');
  const writes = {
    plain: () => storage.set('key', 'plain'),
    locked: () => storage.lock('key', () => storage.set('key', 'locked')),
  };
  for (const [value, write] of Object.entries(writes)) {
    const reader = await open(file);
    await Promise.all([write(), delay(500).then(() => reader.close())]);
    assert.equal(await storage.get('key'), value);
  }
});

test('a holder that has lost its lock changes nothing', async () => {
  const { storage, folder, file } = await withKey('first');
  await storage.lock('key', async () => {
    const next = fileStorage(folder);
    utimesSync(`${file}.lock`, 1, 1);
    await next.lock('key', () => next.set('key', 'second'));
    await assert.rejects(storage.set('key', 'late'), { code: 'interrupted' });
    await assert.rejects(storage.delete('key'), { code: 'interrupted' });
  });
  assert.equal(await storage.get('key'), 'second');
});

test("a watcher hears of another process's changes", async (t) => {
  const { storage, folder } = await withKey('old');
  let seen;
  t.after(storage.watch('key', async () => (seen = await storage.get('key'))));
  await until(() => seen === 'old');
  await elsewhere(folder, (storage) => storage.set('key', 'new'));
  await until(() => seen === 'new');
  await elsewhere(folder, (storage) => storage.lock('key', () => storage.delete('key')));
  await until(() => seen === undefined);
});
