import {
  InsecureTokenEndpointError,
  OAuthError,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { firstValueFrom, timer } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { withSecret } from './clients.js';
import type { AuthServer, Grant } from './formats.js';
import type { Turn } from './turn.js';

/** Without a lock, how long a process that refreshed first is given to save its tokens. */
const SAVE_MS = 300;

/** How a refresh ended. An outage is an error, so that nobody is asked to sign in because of one. */
export type RefreshOutcome = 'renewed' | 'token refused' | 'client refused';

/** Stores the tokens of the last refresh, unless those that they replace have been replaced or signed out. */
export async function saveRefreshed({ records, memory }: Turn): Promise<void> {
  const { unsaved } = memory;
  if (unsaved && (await records.grant())?.id === unsaved.replaces)
    await records.setGrant(unsaved.grant);
  memory.unsaved = undefined;
}

/**
 * Uses a grant's refresh token. A refusal deletes nothing: where the storage has no lock, it may
 * only mean that another process was first, and is about to save what it got.
 */
export async function refresh(
  grant: Grant,
  refreshToken: string,
  server: AuthServer,
  turn: Turn,
): Promise<RefreshOutcome> {
  const { settings, records, requests, host, memory } = turn;
  try {
    const tokens = await refreshAuthorization(server.url, {
      metadata: server.metadata,
      resource: grant.server.resource,
      clientInformation: withSecret(grant.client, settings),
      refreshToken,
      fetchFn: requests.fetchFn,
    });
    const scope = tokens.scope ?? grant.scope;
    const renewed = { ...grant, id: crypto.randomUUID(), tokens, scope };
    memory.unsaved = { grant: renewed, replaces: grant.id };
  } catch (error) {
    requests.throwIfFailed();
    if (error instanceof InsecureTokenEndpointError) throw error;
    if (!settings.storage.lock) await firstValueFrom(timer(SAVE_MS));
    const stored = await records.grant();
    if (stored && stored.id !== grant.id) return 'renewed';
    host.warn(`The token could not be refreshed: ${JSON.stringify(messageOf(error))}`);
    const code = error instanceof OAuthError ? error.code : '';
    return /^(?:invalid|unauthorized)_client$/.test(code) ? 'client refused' : 'token refused';
  }
  await saveRefreshed(turn);
  return 'renewed';
}
