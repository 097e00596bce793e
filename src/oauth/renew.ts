import { isStrictScopeSuperset } from '@modelcontextprotocol/client';
import { firstValueFrom, timer } from 'rxjs';
import { beginSignIn, earlierClients, fits, isLive, scopeAskedFor } from './beginSignIn.js';
import type { Challenge } from './credentials.js';
import { discover, type Discovery } from './discover.js';
import type { OpenSignIn } from './formats.js';
import { issuerOf } from './issuers.js';
import { exceeds, joinScopes } from './providers.js';
import { refresh, type RefreshOutcome } from './refresh.js';
import type { Turn } from './turn.js';

/** How often another process's unfinished refresh is looked at. */
const POLL_MS = 200;
/** After this many looks its process is taken for dead. Looks are counted, not time, since the storage may be down for long. */
const MAX_POLLS = 35;

/** What came of a challenge: a token to try, or a sign-in for the user. */
export type Renewal = 'new token' | OpenSignIn;

/** A refresh that another process has begun, and whose tokens it may still be trying to save. */
interface Unfinished {
  readonly refreshId: string;
}

/**
 * Answers a challenge with the first of these that can: a token that another process has stored,
 * a refresh, an open sign-in, a new sign-in.
 */
async function renewInLock(
  challenge: Challenge,
  isAbandoned: (refreshId: string) => boolean,
  turn: Turn,
): Promise<Renewal | Unfinished> {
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
    const { refreshId } = grant;
    if (refreshId && !isAbandoned(refreshId)) {
      // A look counts only if the storage takes writes, and so would take the other's.
      await records.setGrant(grant);
      return { refreshId };
    }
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

/** {@link renewInLock}, with the lock, and again for as long as another process's refresh is worth waiting for. */
export async function renew(
  challenge: Challenge,
  turn: Turn,
  closing: AbortSignal,
): Promise<Renewal> {
  const polls = new Map<string, number>();
  const isAbandoned = (refreshId: string) => (polls.get(refreshId) ?? 0) >= MAX_POLLS;
  for (;;) {
    const outcome = await turn.records.lock(
      () => renewInLock(challenge, isAbandoned, turn),
      closing,
    );
    if (outcome === 'new token' || 'state' in outcome) return outcome;
    polls.set(outcome.refreshId, (polls.get(outcome.refreshId) ?? 0) + 1);
    // Without the lock, which the other process needs in order to save.
    await firstValueFrom(timer(POLL_MS));
  }
}
