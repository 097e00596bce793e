import { randomUUID } from 'node:crypto';
import { rmdirSync, rmSync } from 'node:fs';
import { mkdir, readdir, rm, rmdir, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { fromEvent, share } from 'rxjs';
import { ignoring, patiently } from './files.js';
import { LOCK_EXPIRY_MS, type Lease } from './pollingLock.js';

/** A lock on a file. */
export interface FileLease extends Lease {
  /**
   * The holder's own folder in the lock, which goes when the lock is taken over. A write that is a
   * rename from or into it therefore cannot happen without the lock.
   */
  readonly folder: string;
}

/** One listener, however many locks are held. */
const exit$ = fromEvent(process, 'exit').pipe(share());
const WHOLE = { recursive: true, force: true };

const holdersOf = (lock: string) => patiently(() => readdir(lock)).catch(ignoring('ENOENT'));
const make = (path: string) => patiently(() => mkdir(path, 0o700)).then(() => true);

/** Removes holders by name, and the lock only if it is then empty, so that a newer holder keeps it. */
async function evict(lock: string, holders: readonly string[]): Promise<void> {
  for (const holder of holders)
    await patiently(() => rm(join(lock, holder), WHOLE)).catch(ignoring('ENOTEMPTY'));
  await patiently(() => rmdir(lock)).catch(ignoring('ENOENT', 'ENOTEMPTY', 'EEXIST'));
}

async function evictIfExpired(lock: string): Promise<void> {
  // In this order: whoever is listed took the lock before its age was read.
  const holders = await holdersOf(lock);
  const stats = await patiently(() => stat(lock)).catch(ignoring('ENOENT'));
  if (holders && stats && stats.mtimeMs < Date.now() - LOCK_EXPIRY_MS) await evict(lock, holders);
}

function lease(lock: string, holder: string): FileLease {
  const folder = join(lock, holder);
  const atExit = exit$.subscribe(() => {
    try {
      rmSync(folder, WHOLE);
      rmdirSync(lock);
    } catch {
      // The lock is another holder's by now, or it will expire.
    }
  });
  return {
    folder,
    renew: () => stat(folder).then(() => utimes(lock, new Date(), new Date())),
    release: () => evict(lock, [holder]).finally(() => atExit.unsubscribe()),
  };
}

/**
 * Tries once to lock a file. The lock is a folder beside it, whose holder is its only entry.
 * Lock libraries cannot stop the write of a holder that stalled, and they take over the process's signals.
 */
export async function tryFileLock(path: string): Promise<FileLease | undefined> {
  const [lock, holder] = [`${path}.lock`, randomUUID()];
  if (!(await make(lock).catch(ignoring('EEXIST')))) return void (await evictIfExpired(lock));
  try {
    // While it was empty, the folder may have been removed as expired, and made again by another.
    await make(join(lock, holder)).catch(ignoring('ENOENT'));
    if (String(await holdersOf(lock)) === holder) return lease(lock, holder);
  } catch (error) {
    await evict(lock, [holder]).catch(() => undefined);
    throw error;
  }
  return void (await evict(lock, [holder]));
}
