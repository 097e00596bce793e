import { McpClientError } from './errors.js';
import { isRecord } from '../data/values.js';

/** Where rxmcp keeps text by key. A `Map` or a Keyv fits as it is, and each method may be async. */
export interface KeyValueStorage {
  /** Gives the key's text, or nothing if it has none. */
  get(key: string): string | null | undefined | PromiseLike<string | null | undefined>;
  /** Replaces the key's text. */
  set(key: string, value: string): unknown;
  /** Removes the key, if it is there. */
  delete(key: string): unknown;
  /** Runs `work` while no other process that shares the storage holds the lock of this key. */
  lock?<T>(key: string, work: () => Promise<T>): Promise<T>;
}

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

/** The storage key of one value. Different parts always give different keys, whatever text they hold. */
export function storageKey(kind: string, ...parts: readonly string[]): string {
  return `rxmcp:${kind}:${JSON.stringify(parts)}`;
}

/** A value as it is stored: JSON, with the version of its format. */
export function encodeStored<T>({ version }: StoredFormat<T>, value: T): string {
  return JSON.stringify({ version, value });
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
