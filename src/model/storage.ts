import { concatMap, defer, lastValueFrom, map, of, type Observable } from 'rxjs';
import { McpClientError } from './errors.js';
import { isRecord } from '../data/values.js';
import { fromAnswer } from '../rx/answer.js';
import { localLock, type Lock } from '../rx/localLock.js';
import { stringifyTyped } from '../data/json.js';

/** Where rxmcp keeps text by key. A `Map` fits as it is, and each method may be async. */
export interface KeyValueStorage {
  /** Gives the key's text, or nothing if it has none. */
  get(key: string): string | null | undefined | PromiseLike<string | null | undefined>;
  /** Replaces the key's text. A result of `false` means that it failed. */
  set(key: string, value: string): unknown;
  /** Removes the key, if it is there. */
  delete(key: string): unknown;
  /**
   * Runs `work` while no other process that shares the storage holds the lock of this key.
   * If `work` loses the lock, as a stalled process does, its writes of this key should fail.
   */
  lock?<T>(key: string, work: () => Promise<T>): Promise<T>;
  /**
   * Calls `listener` after any process has set or deleted the key, until the returned function is
   * called. Extra calls are harmless, and one call may stand for several changes.
   */
  watch?(key: string, listener: () => void): () => void;
  /**
   * Replaces the key's text with `next` if it is `expected`, in one step, and says whether it did.
   * `undefined` stands for no text. With `ttlMs`, the key is deleted that much later.
   */
  compareAndSet?(
    key: string,
    expected: string | undefined,
    next: string | undefined,
    options?: { readonly ttlMs?: number },
  ): Promise<boolean>;
}

/** A storage that has `lock` and `watch`. */
export type SharedStorage = KeyValueStorage & Required<Pick<KeyValueStorage, 'lock' | 'watch'>>;

/** A storage, and whose data to use in it. */
export interface StorageOptions {
  readonly storage: KeyValueStorage;
  /** Whose data it is, such as a user's id. It must not be empty, so that a missing id cannot become a shared account. */
  readonly key: string;
}

/** One kind of stored value. */
export interface StoredFormat<T> {
  /** Raised with each change that an earlier release could not read. */
  readonly version: number;
  readonly is: (value: unknown) => value is T;
}

/** What was found under a key: a value, nothing, or something that must not be overwritten. */
export interface Stored<T> {
  readonly value?: T;
  /** Completes "The stored value …". It quotes nothing of the value. */
  readonly problem?: string;
}

/** Whether a value has the methods of a {@link KeyValueStorage}. */
export function isStorage(value: unknown): value is KeyValueStorage {
  return isRecord(value) && ['get', 'set', 'delete'].every((m) => typeof value[m] === 'function');
}

/** Throws a `config` error unless the options of `caller` name a storage and an owner. */
export function checkStorageOptions(caller: string, options: StorageOptions): void {
  const { storage, key } = Object(options) as Partial<StorageOptions>;
  if (!isStorage(storage))
    throw new McpClientError('config', `${caller} needs a storage with get, set and delete.`);
  if (typeof key !== 'string' || key === '')
    throw new McpClientError('config', `${caller} needs a key: text that says whose data it is.`);
}

/** Locks within this process, by their storage and by the `lock` methods that were made from them. */
const localLocks = new WeakMap<object, Lock>();

function localLockOf(storage: KeyValueStorage): Lock {
  const lock = localLocks.get(storage) ?? localLock();
  localLocks.set(storage, lock);
  return lock;
}

/** A `lock` method for a storage that only this process uses. */
export function localLockMethod(storage: KeyValueStorage): SharedStorage['lock'] {
  const lock = localLockOf(storage);
  const method: SharedStorage['lock'] = (key, work) => lastValueFrom(lock(key, work));
  localLocks.set(method, lock);
  return method;
}

/**
 * The lock of a storage. That of a `Map` or of `singleProcess` works without promises, and so in
 * virtual time. If a write fails because the lock was lost, take the lock anew and read again.
 *
 * @param caller - Who needs the lock, for the error's message.
 * @throws {@link McpClientError} with the code `config`, if the storage has no lock.
 */
export function lockOf(caller: string, storage: KeyValueStorage): Lock {
  const { lock } = storage as { lock?: unknown };
  const viaMethod: Lock = (key, work) =>
    defer(() => storage.lock!(key, () => lastValueFrom(fromAnswer(work))));
  if (typeof lock === 'function') return localLocks.get(lock) ?? viaMethod;
  // Not `instanceof`, which fails for the Map of another realm, as under Jest.
  if (Object.prototype.toString.call(storage) === '[object Map]') return localLockOf(storage);
  throw new McpClientError(
    'config',
    `${caller} needs a storage with lock. If only one process uses yours, pass singleProcess(storage), from "rxmcp/storage".`,
  );
}

/**
 * Sets a key, or deletes it if `text` is `undefined`, and emits once. A result of `false` is an
 * error. With a storage that answers at once, so does this.
 */
export function writeStored(
  storage: KeyValueStorage,
  key: string,
  text: string | undefined,
): Observable<void> {
  // A Map and a Keyv also answer `false` to the deletion of a key that was not there.
  const isGone$ = fromAnswer(() => storage.get(key)).pipe(
    map((left) => left === undefined || left === null),
  );
  return fromAnswer(() => (text === undefined ? storage.delete(key) : storage.set(key, text))).pipe(
    concatMap((result) => (result === false && text === undefined ? isGone$ : of(result))),
    map((result) => {
      if (result === false) throw new Error('the storage refused the write');
    }),
  );
}

/** The storage key of one value. Different parts always give different keys, whatever text they hold. */
export function storageKey(kind: string, ...parts: readonly string[]): string {
  return `rxmcp:${kind}:${JSON.stringify(parts)}`;
}

/** A value as it is stored: JSON, with the version of its format. */
export function encodeStored<T>({ version }: StoredFormat<T>, value: T): string {
  return stringifyTyped({ version, value });
}

/** Reads what {@link encodeStored} wrote. */
export function decodeStored<T>(format: StoredFormat<T>, text: unknown): Stored<T> {
  if (text === undefined || text === null) return {};
  try {
    const { version, value } = JSON.parse(text as string) as { version: number; value: unknown };
    if (version > format.version) return { problem: 'is from a newer version of rxmcp' };
    return version === format.version && format.is(value) ? { value } : { problem: 'is damaged' };
  } catch {
    return { problem: 'is damaged' };
  }
}
