import { resolve } from 'node:path';
import type { OAuthSettings } from '../config/index.js';
import type { KeyValueStorage, StorageOptions } from '../model/storage.js';
import type { RemoteConnection } from '../index.js';
import { oauth } from '../oauth/oauth.js';
import type { CommandLine } from './commandLine.js';
import type { Io } from './terminal.js';

/** The user's own folder. The code for it loads at the first use, which most runs never reach. */
function userStorage({ env }: Io): KeyValueStorage {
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
  };
}

/** The user's sign-in to a server. All entries with one URL and client id share it. */
export function userSignIn(io: Io, settings: OAuthSettings): RemoteConnection['authProvider'] {
  return oauth({
    storage: userStorage(io),
    key: `command ${settings.clientId ?? ''}`.trim(),
    redirectUrl: 'http://127.0.0.1/callback',
    ...settings,
  });
}

/** Where `serve` keeps the tools of a command line's servers. */
export function userCatalogCache({ flags }: CommandLine, io: Io): StorageOptions {
  const file = flags.config === undefined ? '' : resolve(flags.config);
  return { storage: userStorage(io), key: `command ${file}`.trim() };
}
