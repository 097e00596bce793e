import { createHash } from 'node:crypto';
import { mkdir, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import lockfile from 'proper-lockfile';
import writeFileAtomic from 'write-file-atomic';
import { McpClientError } from '../model/errors.js';
import { createKeyedMutex } from './keyedMutex.js';
import type { KeyValueStorage } from '../model/storage.js';
import { LOCK_EXPIRY_MS, LOCK_RENEWAL_MS, pollingLock, type Release } from './pollingLock.js';

const LOCK_OPTIONS = {
  realpath: false,
  stale: LOCK_EXPIRY_MS,
  update: LOCK_RENEWAL_MS,
  // The default throws from a timer, which would end the process.
  onCompromised: () => undefined,
};

/** For `catch`: turns the system error of this code into `undefined`. */
const ignoring = (code: string) => (error: NodeJS.ErrnoException) => {
  if (error.code !== code) throw error;
  return undefined;
};

const take = (path: string) => lockfile.lock(path, LOCK_OPTIONS).catch(ignoring('ELOCKED'));

async function tryLock(path: string): Promise<Release | undefined> {
  if (await lockfile.check(path, LOCK_OPTIONS)) return undefined;
  // Two processes that find a dead holder's lock at once could each remove the other's new one.
  const releaseGate = await take(`${path}.gate`);
  return releaseGate && take(path).finally(() => releaseGate().catch(() => undefined));
}

/**
 * A storage in a folder, with one file for each key. Node only.
 *
 * @remarks
 * Writes are atomic, and only the user can read the files. The lock works across processes, and
 * one whose holder died is taken over after ten seconds.
 *
 * @param folder - It is made at the first write. A relative path starts at the present working directory.
 * @example
 * ```ts
 * const storage = fileStorage('.data/mcp');
 * ```
 */
export function fileStorage(folder: string | URL): Required<KeyValueStorage> {
  const given = folder instanceof URL ? fileURLToPath(folder) : folder;
  if (typeof given !== 'string' || given === '')
    throw new McpClientError('config', 'fileStorage needs the path of a folder.');
  const root = resolve(given);

  // UTF-16, because UTF-8 gives all lone surrogates the same bytes.
  const pathOf = (key: string) =>
    join(root, createHash('sha256').update(key, 'utf16le').digest('hex'));
  const makeFolder = () => mkdir(root, { recursive: true, mode: 0o700 });
  // Of two changes that were not awaited, the later one must win.
  const inOrder = createKeyedMutex();

  return {
    get: async (key) => readFile(pathOf(key), 'utf8').catch(ignoring('ENOENT')),
    set: (key, value) =>
      inOrder(pathOf(key), async () => {
        await makeFolder();
        await writeFileAtomic(pathOf(key), value, { mode: 0o600 });
      }),
    delete: (key) => inOrder(pathOf(key), () => rm(pathOf(key), { force: true })),
    lock: pollingLock((key) => makeFolder().then(() => tryLock(pathOf(key)))),
  };
}
