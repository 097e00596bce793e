import { OAuthError, refreshAuthorization } from '@modelcontextprotocol/client';
import { messageOf } from '../model/errors.js';
import type { AuthServer, Grant } from './formats.js';
import { refreshScopes, resourceFor } from './providers.js';
import { hasErrorCode, isClientRefusal, requestTokens } from './tokenRequest.js';
import type { Turn } from './turn.js';

/** How a refresh ended. An outage is an error, so that nobody is asked to sign in because of one. */
export type RefreshOutcome = 'renewed' | 'token refused' | 'client refused';

/** Servers disagree on `scope` in a refresh, so a refusal of the request itself is answered with the other form. */
async function refreshed(grant: Grant, refreshToken: string, turn: Turn): Promise<Grant> {
  const { server, requestedScope = grant.scope } = grant;
  const resource = resourceFor(server, requestedScope, turn.settings);
  const send = (scope: string | undefined) =>
    requestTokens(grant, turn, (shared) =>
      refreshAuthorization(server.url, { ...shared, resource, refreshToken, scope }),
    );
  const [first, ...others] = refreshScopes(server, grant.scope, requestedScope);
  const issued = await send(first).catch((error: unknown) => {
    if (others.length === 0 || !hasErrorCode(error, 'invalid_request', 'invalid_scope'))
      throw error;
    return send(others[0]);
  });
  const scope = issued.tokens.scope ?? grant.scope;
  return { ...grant, ...issued, id: crypto.randomUUID(), confirmedAt: Date.now(), scope };
}

/** Uses a grant's refresh token, and stores the new tokens. A refusal deletes nothing. */
export async function refresh(
  stored: Grant,
  refreshToken: string,
  server: AuthServer,
  turn: Turn,
): Promise<RefreshOutcome> {
  const { records, host, memory } = turn;
  const grant = { ...stored, refreshId: undefined };
  const marked = { ...grant, refreshId: crypto.randomUUID() };
  // The mark outlasts a lock that is lost with the storage, and shows that the storage takes writes.
  memory.unsaved.hold(marked, grant);
  await records.setGrant(marked);
  try {
    // The tokens stay for the resource that they were given for.
    const current = { ...server, resource: grant.server.resource };
    const renewed = await refreshed({ ...grant, server: current }, refreshToken, turn);
    memory.unsaved.hold(marked, renewed);
    memory.refreshedToken = renewed.tokens.access_token;
    return 'renewed';
  } catch (error) {
    if (!(error instanceof OAuthError)) throw error;
    host.warn(`The token could not be refreshed: ${JSON.stringify(messageOf(error))}`);
    return isClientRefusal(error) ? 'client refused' : 'token refused';
  } finally {
    await memory.unsaved.save(records).catch((error: unknown) => {
      host.warn(
        `The outcome of a refresh is not saved yet, and is kept until it is: ${messageOf(error)}`,
      );
    });
  }
}
