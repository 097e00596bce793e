import { createHash, randomUUID } from 'node:crypto';
import { readFile, rename, rm, stat, unlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { McpClientError } from '../model/errors.js';
import type { SharedStorage } from '../model/storage.js';
import { tryFileLock, type FileLease } from './fileLock.js';
import { folderMaker, ignoring, patiently, writeWhole } from './files.js';
import { folderChanges } from './folderChanges.js';
import { createKeyedMutex } from './keyedMutex.js';
import { watchWith } from './listeners.js';
import { lockLostError, pollingLock } from './pollingLock.js';

async function replace(path: string, text: string, temporary: string): Promise<void> {
  try {
    await writeWhole(temporary, text);
    await patiently(() => rename(temporary, path));
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw error;
  }
}

/** Changes a file by a rename from or into the holder's folder, which is gone if the lock is. */
async function changeUnderLock(path: string, text: string | undefined, { folder }: FileLease) {
  const temporary = join(folder, randomUUID());
  try {
    if (text === undefined) await patiently(() => rename(path, temporary));
    else await replace(path, text, temporary);
  } catch (error) {
    if (!(await stat(folder).catch(ignoring('ENOENT')))) throw lockLostError();
    if (text !== undefined || (error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
}

/**
 * A storage in a folder, with one file for each key. Node only.
 *
 * @remarks
 * Writes are atomic, only the user can read the files, and git ignores them. The lock works across
 * processes, and one whose holder died or stalled is taken over after ten seconds.
 *
 * @param folder - It is made when it is first needed. A relative path starts at the present working directory.
 * @example
 * ```ts
 * const storage = fileStorage('.data/mcp');
 * ```
 */
export function fileStorage(folder: string | URL): SharedStorage {
  const given = folder instanceof URL ? fileURLToPath(folder) : folder;
  if (typeof given !== 'string' || given === '')
    throw new McpClientError('config', 'fileStorage needs the path of a folder.');
  const root = resolve(given);

  // UTF-16, because UTF-8 gives all lone surrogates the same bytes.
  const nameOf = (key: string) => createHash('sha256').update(key, 'utf16le').digest('hex');
  const pathOf = (key: string) => join(root, nameOf(key));
  const makeFolder = folderMaker(root);
  const changesOf = folderChanges(root, makeFolder);
  const { lock, leaseOf } = pollingLock((key) => makeFolder().then(() => tryFileLock(pathOf(key))));
  // Of two changes that were not awaited, the later one must win.
  const inOrder = createKeyedMutex();

  function write(key: string, text: string | undefined): Promise<void> {
    const [path, lease] = [pathOf(key), leaseOf(key)];
    return inOrder(key, async () => {
      if (lease) return changeUnderLock(path, text, lease);
      if (text === undefined) return patiently(() => unlink(path)).catch(ignoring('ENOENT'));
      await makeFolder();
      await replace(path, text, `${path}.${randomUUID()}.tmp`);
    });
  }

  return {
    get: async (key) => patiently(() => readFile(pathOf(key), 'utf8')).catch(ignoring('ENOENT')),
    set: async (key, value) => write(key, value),
    delete: async (key) => write(key, undefined),
    // The lock is kept until the writes that its work began have ended.
    lock: (key, work) =>
      lock(key, async () => {
        try {
          return await work();
        } finally {
          await inOrder(key, () => Promise.resolve());
        }
      }),
    watch: watchWith((key) => changesOf(nameOf(key))),
  };
}
