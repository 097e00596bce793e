import { firstValueFrom, timer } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import { createKeyedMutex, type KeyedMutex } from './keyedMutex.js';

/** How long a lock outlasts its holder's last sign of life. */
export const LOCK_EXPIRY_MS = 10_000;
/** How often a holder shows that it is alive. */
export const LOCK_RENEWAL_MS = 2000;
const MAX_WAIT_MS = 120_000;
const POLL_MS = 25;

/** Gives up a lock. */
export type Release = () => Promise<unknown>;

/**
 * Makes a storage's `lock` from one attempt to take it, which gives nothing if the lock is held.
 * Callers in this process queue up, so that only the first of them polls.
 */
export function pollingLock(tryLock: (key: string) => Promise<Release | undefined>): KeyedMutex {
  const inTurn = createKeyedMutex();

  async function acquire(key: string): Promise<Release> {
    const giveUpAt = performance.now() + MAX_WAIT_MS;
    do {
      const release = await tryLock(key);
      if (release) return release;
      await firstValueFrom(timer(POLL_MS * (1 + Math.random())));
    } while (performance.now() < giveUpAt);
    const text = `Another process has held a lock of the storage for ${MAX_WAIT_MS / 1000} s.`;
    throw new McpClientError('timeout', text);
  }

  return (key, work) =>
    inTurn(key, async () => {
      const release = await acquire(key);
      try {
        return await work();
      } finally {
        // A lock that cannot be released expires, so that is no reason to lose the work's result.
        await release().catch(() => undefined);
      }
    });
}
