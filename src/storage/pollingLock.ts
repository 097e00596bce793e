import { firstValueFrom, timer } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import { createKeyedMutex, type KeyedMutex } from './keyedMutex.js';

/** How long a lock outlasts its holder's last sign of life. */
export const LOCK_EXPIRY_MS = 10_000;
/** How often a holder shows that it is alive. */
const LOCK_RENEWAL_MS = 2000;
const MAX_WAIT_MS = 120_000;
const POLL_MS = 25;

/** One taking of a lock. Neither method does anything once the lock is another holder's. */
export interface Lease {
  renew(): Promise<unknown>;
  release(): Promise<unknown>;
}

/** A storage's `lock`, and the leases that it holds. */
export interface PollingLock<L> {
  readonly lock: KeyedMutex;
  /** The lease of the work that is running under this key's lock. A write of the key must check it. */
  readonly leaseOf: (key: string) => L | undefined;
}

/** The error of a write whose lock has expired or been taken over. */
export function lockLostError(): McpClientError {
  const text = 'Nothing was written, because this process had lost its lock of the storage.';
  return new McpClientError('interrupted', text);
}

/**
 * Makes a storage's `lock` from one attempt to take it, which gives nothing if the lock is held.
 * Callers in this process queue up, so that only the first of them polls.
 */
export function pollingLock<L extends Lease>(
  tryLock: (key: string) => Promise<L | undefined>,
): PollingLock<L> {
  const inTurn = createKeyedMutex();
  const leases = new Map<string, L>();

  async function acquire(key: string): Promise<L> {
    const giveUpAt = performance.now() + MAX_WAIT_MS;
    do {
      const lease = await tryLock(key);
      if (lease) return lease;
      await firstValueFrom(timer(POLL_MS * (1 + Math.random())));
    } while (performance.now() < giveUpAt);
    const text = `Another process has held a lock of the storage for ${MAX_WAIT_MS / 1000} s.`;
    throw new McpClientError('timeout', text);
  }

  const lock: KeyedMutex = (key, work) =>
    inTurn(key, async () => {
      const lease = await acquire(key);
      const renewal = setInterval(() => void lease.renew().catch(() => undefined), LOCK_RENEWAL_MS);
      // Work that never ends must not keep the process alive. A browser's timer is a number.
      (renewal as Partial<typeof renewal>).unref?.();
      leases.set(key, lease);
      try {
        return await work();
      } finally {
        leases.delete(key);
        clearInterval(renewal);
        // A lock that cannot be released expires, so that is no reason to lose the work's result.
        await lease.release().catch(() => undefined);
      }
    });

  return { lock, leaseOf: (key) => leases.get(key) };
}
