import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { LOCK_EXPIRY_MS } from '../../src/storage/pollingLock.js';
import { INSTALL_MS } from '../interop/conda.js';
import { cleanUp, onCleanUp, scratchFile } from '../support/servers.js';
import { itIsAStorage } from './contract.js';
import { redisServer, startRedis, startWorker } from './processes.js';
import { storageOf } from './worker.js';

const HOLDER = new URL('holder.ts', import.meta.url);

describe('storage across processes', () => {
  before(function () {
    this.timeout(INSTALL_MS);
    return redisServer();
  });
  afterEach(cleanUp);

  const placeFor = async (kind) => (kind === 'files' ? scratchFile('storage') : startRedis());
  async function open(kind, where) {
    const storage = await storageOf(kind, where);
    onCleanUp(storage.close);
    return storage;
  }

  for (const kind of ['redis', 'ioredis']) {
    describe(`redisStorage with ${kind}`, () =>
      itIsAStorage(async () => {
        const url = await startRedis();
        return [await open(kind, url), await open('redis', url)];
      }));
  }

  for (const kinds of [
    ['files', 'files'],
    ['redis', 'ioredis'],
  ]) {
    it(`loses no update of two processes (${kinds})`, async () => {
      const where = await placeFor(kinds[0]);
      const workers = await Promise.all(kinds.map((kind) => startWorker(HOLDER, kind, where)));
      await Promise.all(workers.map(({ ask }) => ask('count', 'count', 50)));
      expect(await (await open(kinds[0], where)).get('count')).to.equal('100');
    });
  }

  it('keeps a lock while its holder lives, and hands it on when the holder is killed', () =>
    Promise.all(
      ['files', 'redis', 'ioredis'].map(async (kind) => {
        const where = await placeFor(kind);
        const holder = await startWorker(HOLDER, kind, where);
        await holder.ask('hold', 'key');
        let killed = false;
        const next = (await open(kind, where)).lock('key', async () => killed);
        await delay(LOCK_EXPIRY_MS + 3000);
        killed = true;
        await holder.kill();
        expect(await next, kind).to.equal(true);
      }),
    ));

  it('keeps the old file when the disk takes only part of the new one', async () => {
    const folder = scratchFile('storage');
    await (await open('files', folder)).set('key', 'old');
    const script = `import { fileStorage } from './src/storage/index.ts';
      const storage = fileStorage(process.argv[1]);
      const set = () => storage.set('key', 'n'.repeat(4e6)).catch((error) => error.code);
      console.log(await set(), await storage.lock('key', set));`;
    const node = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', script, folder];
    const output = execFileSync('sh', ['-c', 'ulimit -f 2000; exec "$@"', 'sh', ...node]);
    expect(String(output)).to.equal('EFBIG EFBIG\n');
    expect(await (await open('files', folder)).get('key')).to.equal('old');
    expect(readdirSync(folder)).to.have.length(2);
  });

  it('shows a whole file to a reader during writes, and after a crash in one', async () => {
    const [folder, length] = [scratchFile('storage'), 8_000_000];
    const storage = await open('files', folder);
    const expectWhole = async () => {
      const value = await storage.get('key');
      expect(value === value[0].repeat(length)).to.equal(true);
    };
    for (let crash = 0; crash < 3; crash++) {
      const writer = await startWorker(HOLDER, 'files', folder);
      await writer.ask('scribble', 'key', length);
      for (let read = 0; read < 10; read++) await expectWhole();
      await writer.kill();
      await expectWhole();
    }
  });
});
