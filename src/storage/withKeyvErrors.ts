import type { KeyValueStorage } from '../model/storage.js';

interface Keyv extends KeyValueStorage {
  readonly opts: unknown;
  on(event: 'error', listener: (error: unknown) => void): unknown;
}

const isKeyv = (storage: KeyValueStorage & Partial<Keyv>): storage is Keyv =>
  'opts' in storage && typeof storage.on === 'function';

/**
 * Makes a Keyv reject when its database fails. By default it answers as if the key were missing,
 * which would look like a user who has signed out. Any other storage is given back as it is.
 */
export function withKeyvErrors(storage: KeyValueStorage): KeyValueStorage {
  if (!isKeyv(storage)) return storage;
  // Keyv 5's option `throwOnErrors`, set for our calls only: the app may use the Keyv too.
  const keyv =
    '_throwOnErrors' in storage
      ? (Object.create(storage, { _throwOnErrors: { value: true } }) as Keyv)
      : storage;
  // Adapters such as @keyv/redis catch their own errors, and only emit them.
  let latest: { readonly error: unknown } | undefined;
  storage.on('error', (error) => (latest = { error }));
  async function strictly<T>(operation: () => T): Promise<Awaited<T>> {
    const before = latest;
    const result = await operation();
    if (latest && latest !== before) throw latest.error;
    return result;
  }
  return {
    get: (key) => strictly(() => keyv.get(key)),
    set: (key, value) => strictly(() => keyv.set(key, value)),
    delete: (key) => strictly(() => keyv.delete(key)),
  };
}
