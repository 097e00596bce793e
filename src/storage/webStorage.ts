import { EMPTY, filter, firstValueFrom, fromEvent, merge, timer } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import type { KeyedMutex } from './keyedMutex.js';
import { createListeners, watchWith, type Listeners } from './listeners.js';
import type { KeyValueStorage } from '../model/storage.js';

/** What {@link webStorage} uses of `localStorage` or `sessionStorage`. */
export interface WebStorageArea {
  /** Reads an item. */
  getItem(key: string): string | null;
  /** Writes an item. */
  setItem(key: string, value: string): void;
  /** Removes an item. */
  removeItem(key: string): void;
}

/** A write reaches other tabs a moment later, so a lock is kept this much longer than its work. */
const SPREAD_MS = 200;

const lockWith =
  (locks: LockManager): KeyedMutex =>
  (key, work) =>
    new Promise((resolve, reject) => {
      const hold = () =>
        Promise.resolve()
          .then(work)
          .then(resolve, reject)
          .then(() => firstValueFrom(timer(SPREAD_MS)));
      locks.request(`rxmcp:lock:${key}`, hold).catch(reject);
    });

/** A tab gets no event for its own writes, whichever storage of the area made them. */
const listenersByArea = new WeakMap<WebStorageArea, Listeners>();

/** The event has no key when the whole area was cleared. */
const changesInOtherTabs = (key: string) =>
  typeof window === 'undefined'
    ? EMPTY
    : fromEvent<StorageEvent>(window, 'storage').pipe(
        filter((event) => (event.key ?? key) === key),
      );

/**
 * A storage in a browser's `localStorage` or `sessionStorage`.
 *
 * @remarks
 * Every script of the origin can read it. Its lock is a Web Lock, which works across tabs; a page
 * that is served by neither HTTPS nor localhost has none.
 *
 * @example
 * ```ts
 * const storage = webStorage(localStorage);
 * ```
 */
export function webStorage(area: WebStorageArea): KeyValueStorage {
  if (typeof (area as Partial<WebStorageArea> | undefined)?.getItem !== 'function')
    throw new McpClientError('config', 'webStorage needs localStorage or sessionStorage.');
  const locks = (globalThis.navigator as Partial<Navigator> | undefined)?.locks;
  const listeners = listenersByArea.get(area) ?? createListeners();
  listenersByArea.set(area, listeners);
  return {
    get: (key) => area.getItem(key) ?? undefined,
    set(key, value) {
      area.setItem(key, value);
      listeners.notify(key);
    },
    delete(key) {
      area.removeItem(key);
      listeners.notify(key);
    },
    watch: watchWith((key) => merge(listeners.of(key), changesInOtherTabs(key))),
    ...(locks && { lock: lockWith(locks) }),
  };
}
