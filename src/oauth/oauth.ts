import type { AuthProvider } from '@modelcontextprotocol/client';
import { McpClientError } from '../model/errors.js';
import { STORED_OAUTH, type StoredOAuth } from './storedOAuth.js';
import { toSettings, type OAuthOptions, type Settings } from './options.js';

/**
 * An `authProvider` that signs a user in, and keeps the tokens by `key`, connection name and server URL.
 *
 * @remarks
 * While a sign-in is needed, the connection's status has an `authorizationUrl`. Send the user there,
 * and pass the query that comes back to `connection(name).finishAuth()`, in any process that shares
 * the storage. Take `key` from your own session, never from the callback.
 *
 * @example
 * ```ts
 * const authProvider = oauth({ storage, key: userId, redirectUrl: 'https://example.com/callback' });
 * const mcp = createSyncClient({ connections: { drive: { url, authProvider } } });
 * ```
 */
export function oauth(options: OAuthOptions): AuthProvider {
  return providerWith(toSettings(options));
}

/** {@link oauth}, for options that are checked. */
export function providerWith(settings: Settings): AuthProvider {
  // Tokens belong to a server, and only a connection can say to which.
  const refuse = () =>
    Promise.reject(new McpClientError('config', 'oauth() works only in a connection of rxmcp.'));
  const stored: StoredOAuth = {
    key: settings.key,
    connection: settings.connection,
    options: settings,
    credentials: async (runner) => new (await import('./account.js')).Account(settings, runner),
    async signInId(target) {
      const { openRecords } = await import('./migrate.js');
      const records = await openRecords(settings, target, () => undefined);
      return (await records.grant())?.signInId;
    },
  };
  const provider = { token: refuse, tokens: refuse, [STORED_OAUTH]: stored };
  return provider;
}
