import { isStrictScopeSuperset } from '@modelcontextprotocol/client';
import { beginSignIn, earlierClients, fits, isLive, scopeAskedFor } from './beginSignIn.js';
import type { Challenge } from './credentials.js';
import { discover, type Discovery } from './discover.js';
import type { OpenSignIn } from './formats.js';
import { issuerOf } from './issuers.js';
import { exceeds, joinScopes } from './providers.js';
import { isBeingSaved, refresh, type RefreshOutcome } from './refresh.js';
import type { Turn } from './turn.js';

/** What came of a challenge: a token to try, a wait for another process's refresh, or a sign-in for the user. */
export type Renewal = 'new token' | 'wait' | OpenSignIn;

/**
 * Answers a challenge with the first of these that can: a token that another process has stored,
 * a refresh, an open sign-in, a new sign-in.
 */
export async function renew(challenge: Challenge, turn: Turn): Promise<Renewal> {
  const { settings, records, memory } = turn;
  const { stepUp, usedToken, isRepeat } = challenge;
  await memory.unsaved.save(records);
  const grant = await records.grant();
  // A refresh cannot widen a token's scope.
  const lacksScope = stepUp && isStrictScopeSuperset(challenge.scope, grant?.scope);
  if (grant && grant.tokens.access_token !== usedToken && !lacksScope) return 'new token';
  if (stepUp && exceeds(challenge.scope, settings.maxScope))
    throw new Error('this needs a scope that is not in its maxScope.');

  const signIns = await records.signIns();
  const refreshToken = grant?.tokens.refresh_token;
  const wasRefused =
    grant && signIns.some((each) => isLive(each) && each.refusedGrant === grant.id);
  const didNotHelp = isRepeat && usedToken === memory.refreshedToken;
  let discovery: Discovery | undefined;
  let outcome: RefreshOutcome | undefined;
  if (grant && refreshToken && !lacksScope && !wasRefused && !didNotHelp) {
    if (isBeingSaved(grant, turn)) return 'wait';
    const { server } = (discovery = await discover(turn, grant.server));
    // A refresh token goes only to the server that gave it.
    if (issuerOf(server) === issuerOf(grant.server))
      outcome = await refresh(grant, refreshToken, server, turn);
    if (outcome === 'renewed') return 'new token';
  }

  const needed = joinScopes(settings, scopeAskedFor(grant), challenge.scope);
  const open = outcome ? undefined : signIns.find((signIn) => fits(signIn, needed, settings));
  if (open) return open;

  const { server, defaultScope } = discovery ?? (await discover(turn, grant?.server));
  const refusedGrant = outcome || wasRefused ? grant?.id : undefined;
  const plan = { server, redirectUrl: settings.redirectUrl, scope: needed ?? defaultScope };
  const refusedClient = outcome === 'client refused' ? grant?.client.client_id : undefined;
  const earlier = (await earlierClients(turn)).filter(
    ({ client }) => client.client_id !== refusedClient,
  );
  return beginSignIn({ ...plan, refusedGrant }, earlier, turn);
}
