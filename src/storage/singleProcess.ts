import { McpClientError } from '../model/errors.js';
import { isStorage, localLockMethod } from '../model/storage.js';
import type { KeyValueStorage, SharedStorage } from '../model/storage.js';
import { isPending } from '../rx/answer.js';
import { createListeners, watchWith } from './listeners.js';
import { withKeyvErrors } from './withKeyvErrors.js';

/** So that wrapping one storage for each request still gives one set of listeners. */
const wrappers = new WeakMap<KeyValueStorage, SharedStorage>();

function wrap(storage: KeyValueStorage): SharedStorage {
  const inner = withKeyvErrors(storage);
  const listeners = createListeners();
  const changed = (key: string, result: unknown) => {
    if (isPending(result)) return Promise.resolve(result).finally(() => listeners.notify(key));
    listeners.notify(key);
    return result;
  };
  return {
    get: (key) => inner.get(key),
    set: (key, value) => changed(key, inner.set(key, value)),
    delete: (key) => changed(key, inner.delete(key)),
    lock: localLockMethod(storage),
    watch: watchWith((key) => listeners.of(key)),
  };
}

/**
 * Gives `lock` and `watch` to a storage that only this process uses, such as a Keyv on SQLite.
 *
 * @remarks
 * Neither reaches another process, so replicas need a storage with a `lock` of its own.
 *
 * @example
 * ```ts
 * const storage = singleProcess(new Keyv());
 * ```
 */
export function singleProcess(storage: KeyValueStorage): SharedStorage {
  if (!isStorage(storage))
    throw new McpClientError('config', 'singleProcess needs a storage with get, set and delete.');
  const wrapper = wrappers.get(storage) ?? wrap(storage);
  wrappers.set(storage, wrapper).set(wrapper, wrapper);
  return wrapper;
}
