import { defer, firstValueFrom, timeout, type Observable } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { decodeStored, encodeStored, lockOf, writeStored } from '../model/storage.js';
import type { KeyValueStorage, StoredFormat } from '../model/storage.js';
import { Outage } from './errors.js';

const READ_TIMEOUT_MS = 15_000;
/** A write that is given up may still land, over whatever was written next. So the lock is held for it far longer. */
const WRITE_TIMEOUT_MS = 300_000;
/** A value that cannot be read stays, and the next one is kept under its key plus a suffix. */
const SUFFIXES = ['', '+1', '+2', '+3'];

function storageFailed(cause: unknown): never {
  throw new Outage(`its storage failed (${messageOf(cause)}).`, { cause });
}

/** One step of the storage. It has a time limit, or a step that hangs would hold the lock for good. */
const within = <T>(ms: number, step$: Observable<T>) =>
  firstValueFrom(step$.pipe(timeout(ms))).catch(storageFailed);

/** A storage, as OAuth uses it. Whatever goes wrong with it is an {@link Outage}. */
export class StoredValues {
  constructor(
    private readonly storage: KeyValueStorage,
    private readonly warn: (message: string) => void,
  ) {}

  /**
   * Runs `work` while nobody else holds the lock of `key`. No work takes a second lock.
   *
   * @param signal - Ends the wait for the lock, but not work that has begun.
   */
  lock<T>(key: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const giveUp = () => reject(signal?.reason as Error);
      signal?.throwIfAborted();
      signal?.addEventListener('abort', giveUp);
      const stopListening = () => signal?.removeEventListener('abort', giveUp);
      let outcome: Promise<T> | undefined;
      const locked$ = lockOf('oauth()', this.storage)(key, async () => {
        stopListening();
        if (!signal?.aborted) await Promise.allSettled([(outcome = work())]);
      });
      firstValueFrom(locked$)
        .then(() => outcome as Promise<T>, storageFailed)
        .finally(stopListening)
        .then(resolve, reject);
    });
  }

  async read<T>(format: StoredFormat<T>, name: string): Promise<T | undefined> {
    return (await this.#find(format, name)).value;
  }

  /** `undefined` deletes the value. */
  async write<T>(format: StoredFormat<T>, name: string, value: T | undefined): Promise<void> {
    const found = await this.#find(format, name);
    if (value === undefined && found.value === undefined) return;
    const text = value === undefined ? undefined : encodeStored(format, value);
    await within(WRITE_TIMEOUT_MS, writeStored(this.storage, found.key, text));
  }

  async #find<T>(format: StoredFormat<T>, name: string): Promise<{ key: string; value?: T }> {
    for (const suffix of SUFFIXES) {
      const key = name + suffix;
      const text$ = defer(async () => await this.storage.get(key));
      const { value, problem } = decodeStored(format, await within(READ_TIMEOUT_MS, text$));
      if (!problem) return { key, value };
      this.warn(`A stored sign-in ${problem}. It is left as it is, and not used.`);
    }
    return storageFailed('no value that it holds for this sign-in can be read');
  }
}
