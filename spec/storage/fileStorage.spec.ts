import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { fileStorage } from '../../src/storage/index.js';
import { cleanUp, failure, scratchFile } from '../support/servers.js';
import { itFencesWrites, itIsAStorage, watched } from './contract.js';

describe('fileStorage', () => {
  let folder;
  beforeEach(() => (folder = join(scratchFile('not'), 'yet made')));
  afterEach(cleanUp);

  const onlyFile = () =>
    join(
      folder,
      readdirSync(folder).find((name) => name.length === 64),
    );

  itIsAStorage(() => [fileStorage(folder), fileStorage(pathToFileURL(folder))]);

  it('keeps any key in a file of its own in its folder', async () => {
    const storage = fileStorage(folder);
    const paths = ['', '.', '..', '../up', 'a/b', 'a\\b', 'a%2Fb', 'CON', 'a\0', 'x'.repeat(5000)];
    const keys = [...paths, 'a', 'A', 'a.lock', '\u00e9', 'e\u0301', '\ud800', '\ud801', '\ufffd'];
    await Promise.all(keys.map((key, at) => storage.set(key, String(at))));
    expect(await Promise.all(keys.map(storage.get))).to.eql(keys.map((_, at) => String(at)));
    expect(readdirSync(folder).filter((name) => /^[\da-f]{64}$/.test(name))).to.have.length(
      keys.length,
    );
    expect(readdirSync(join(folder, '..'))).to.eql(['yet made']);
  });

  it('is private to the user, and leaves no lock or temporary file', async () => {
    const storage = fileStorage(folder);
    await storage.lock('key', async () => storage.set('key', 'value'));
    const modes = [folder, ...readdirSync(folder).map((name) => join(folder, name))].map(
      (path) => statSync(path).mode & 0o777,
    );
    expect(modes).to.eql([0o700, 0o600, 0o600]);
  });

  it('applies changes in the order of the calls', async () => {
    const storage = fileStorage(folder);
    await Promise.all([storage.set('key', '1'), storage.set('key', '2'), storage.delete('key')]);
    expect(await storage.get('key')).to.equal(undefined);
  });

  it('lets one at a time take over a lock that has not been renewed', async () => {
    await fileStorage(folder).set('key', '');
    const lock = `${onlyFile()}.lock`;
    mkdirSync(join(lock, 'dead holder'), { recursive: true });
    utimesSync(lock, 0, 0);
    let holders = 0;
    const hold = async (storage) => {
      const seen = ++holders;
      await storage.get('key');
      holders--;
      return seen;
    };
    const storages = Array.from({ length: 6 }, () => fileStorage(folder));
    const seen = await Promise.all(storages.map((each) => each.lock('key', () => hold(each))));
    expect(seen).to.eql([1, 1, 1, 1, 1, 1]);
  });

  itFencesWrites(() => ({
    twins: [fileStorage(folder), fileStorage(folder)],
    expire: () => utimesSync(`${onlyFile()}.lock`, 0, 0),
  }));

  it('has git ignore its files, and no others', async () => {
    const git = (...args) => execFileSync('git', args, { cwd: folder, encoding: 'utf8' });
    await fileStorage(folder).set('key', 'token');
    git('init', '-q');
    expect(git('status', '--porcelain')).to.equal('');

    writeFileSync(join(folder, '.gitignore'), 'build');
    for (const name of ['build', 'notes']) writeFileSync(join(folder, name), '');
    await fileStorage(folder).set('other', 'token');
    expect(git('status', '--porcelain')).to.equal('?? .gitignore\n?? notes\n');
  });

  it('removes the temporary file of a write that died, and not that of one under way', async () => {
    await fileStorage(folder).set('key', '');
    const [old, fresh] = [0, 1].map(() => `${onlyFile()}.${crypto.randomUUID()}.tmp`);
    for (const path of [old, fresh]) writeFileSync(path, '');
    for (const path of [old, onlyFile()]) utimesSync(path, 0, 0);
    await fileStorage(folder).set('other', '');
    expect([old, fresh].map(existsSync)).to.eql([false, true]);
    expect(await fileStorage(folder).get('key')).to.equal('');
  });

  it('watches a folder that is deleted and made again', async () => {
    const storage = fileStorage(folder);
    const view = watched(storage, 'key');
    for (const value of ['1', '2']) {
      await fileStorage(folder).set('key', value);
      await view.shows(value);
      rmSync(folder, { recursive: true });
    }
  });

  it('opens a folder of version 1', async () => {
    const storage = fileStorage(new URL('../fixtures/stored/files-1', import.meta.url));
    const sample = JSON.parse(readFileSync('spec/fixtures/stored/oauth-1.json', 'utf8'));
    for (const [key, value] of Object.entries(sample))
      expect(await storage.get(key)).to.equal(value);
  });

  it('says why it cannot be used', async () => {
    for (const bad of ['', undefined]) expect(() => fileStorage(bad)).to.throw('path of a folder');
    const file = scratchFile('file');
    writeFileSync(file, '');
    expect((await failure(fileStorage(file).get('key'))).code).to.equal('ENOTDIR');
  });
});
