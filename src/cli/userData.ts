import { resolve } from 'node:path';
import type { OAuthSettings } from '../config/index.js';
import { decodeStored, encodeStored, storageKey } from '../model/storage.js';
import type { KeyValueStorage, SharedStorage, StorageOptions } from '../model/storage.js';
import type { RemoteConnection } from '../index.js';
import { TEXT_LIST } from '../oauth/formats.js';
import { providerWith } from '../oauth/oauth.js';
import { toSettings } from '../oauth/options.js';
import { storedOAuth } from '../oauth/storedOAuth.js';
import type { CommandLine } from './commandLine.js';
import type { Io } from './terminal.js';

const KEY = 'command';

/** The user's own folder. The code for it loads at the first use, which most runs never reach. */
function userStorage({ env }: Io): SharedStorage {
  const open = async () => {
    const { fileStorage } = await import('../storage/index.js');
    const { default: envPaths } = await import('env-paths');
    return fileStorage(env.RXMCP_HOME || envPaths('rxmcp', { suffix: '' }).config);
  };
  let opening: ReturnType<typeof open> | undefined;
  const files = () => (opening ??= open());
  return {
    get: async (key) => (await files()).get(key),
    set: async (key, value) => (await files()).set(key, value),
    delete: async (key) => (await files()).delete(key),
    lock: async (key, work) => (await files()).lock(key, work),
    watch: (key, listener) => {
      const watching = files().then((storage) => storage.watch(key, listener));
      return () => void watching.then((stop) => stop());
    },
  };
}

/**
 * The user's sign-in to a server. Entries with one name, URL and client id share it.
 *
 * @param connection - The name that it is kept under, if that is not the entry's.
 */
export function userSignIn(
  io: Io,
  settings: OAuthSettings,
  connection?: string,
): RemoteConnection['authProvider'] {
  const key = `${KEY} ${settings.clientId ?? ''}`.trim();
  const defaults = { storage: userStorage(io), key, redirectUrl: 'http://127.0.0.1/callback' };
  return providerWith({ ...toSettings({ ...defaults, ...settings }), connection });
}

const namesKey = (key: string, url: string | URL) =>
  storageKey('signed-in-names', key, new URL(url).href);

async function readNames(storage: KeyValueStorage, key: string): Promise<readonly string[]> {
  return decodeStored(TEXT_LIST, await storage.get(key)).value ?? [];
}

/** A URL on the command line has no name. It uses the sign-in that `login` made there, if there is only one. */
export async function nameSignedInAt(url: string, io: Io): Promise<string | undefined> {
  // If the URL or the folder is unusable, the connection says so.
  const read = async () => readNames(userStorage(io), namesKey(KEY, url));
  const names = await read().catch(() => []);
  return names.length === 1 ? names[0] : undefined;
}

/** Keeps the names that {@link nameSignedInAt} reads. */
export async function noteSignIn(
  name: string,
  { url, authProvider }: RemoteConnection,
  isSignedIn: boolean,
  io: Io,
): Promise<void> {
  const { key = KEY, connection = name } = storedOAuth(authProvider) ?? {};
  const [storage, where] = [userStorage(io), namesKey(key, url)];
  await storage.lock(where, async () => {
    const others = (await readNames(storage, where)).filter((each) => each !== connection);
    const names = isSignedIn ? [...others, connection] : others;
    await (names.length > 0
      ? storage.set(where, encodeStored(TEXT_LIST, names))
      : storage.delete(where));
  });
}

/** Where `serve` keeps the tools of a command line's servers. */
export function userCatalogCache({ flags }: CommandLine, io: Io): StorageOptions {
  const file = flags.config === undefined ? '' : resolve(flags.config);
  return { storage: userStorage(io), key: `${KEY} ${file}`.trim() };
}
