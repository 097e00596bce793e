import { computeScopeUnion, isStrictScopeSuperset } from '@modelcontextprotocol/client';
import type { Challenge } from './credentials.js';
import { isLive, openSignIn, withOfflineAccess } from './authorizationCode.js';
import { clientFor, type SignInPlan } from './clients.js';
import { checkIssuer, discover, issuerOf, type Discovery } from './discover.js';
import type { OpenSignIn, Registration } from './formats.js';
import { refresh, saveRefreshed, type RefreshOutcome } from './refresh.js';
import type { BeginRequest } from '../model/signIn.js';
import type { Turn } from './turn.js';

const MAX_OPEN_SIGN_INS = 8;

async function findServer({ serverUrl, memory, requests, settings }: Turn): Promise<Discovery> {
  const discovery = await discover(serverUrl, memory.resourceMetadataUrl, requests);
  checkIssuer(discovery.server, settings.expectedIssuer);
  return discovery;
}

/** Stores a new sign-in, and clears away the lapsed ones. */
async function begin(
  plan: SignInPlan & Pick<OpenSignIn, 'refusedGrant'>,
  earlier: readonly Registration[],
  { settings, records, requests }: Turn,
): Promise<OpenSignIn> {
  const whole = { ...plan, scope: withOfflineAccess(plan.scope, plan.server) };
  const client = await clientFor(whole, earlier, settings, requests.fetchFn);
  requests.throwIfFailed();
  const signIn = await openSignIn(whole, client);
  await records.addSignIn(signIn);
  const all = await records.signIns();
  await records.deleteSignIns(all.filter((each, at) => !isLive(each) || at >= MAX_OPEN_SIGN_INS));
  return signIn;
}

/** Whether an open sign-in is one that these settings would begin, for at least this scope. */
function fits(signIn: OpenSignIn, scope: string | undefined, { settings }: Turn): boolean {
  const { redirectUrl, clientId, expectedIssuer } = settings;
  return (
    signIn.redirectUrl === redirectUrl &&
    (!clientId || signIn.client.client_id === clientId) &&
    (!expectedIssuer || issuerOf(signIn.server) === issuerOf({ url: expectedIssuer })) &&
    !isStrictScopeSuperset(scope, signIn.scope)
  );
}

/**
 * Answers a challenge with the first of these that can: a token that another process has stored,
 * a refresh, an open sign-in, a new sign-in. It gives the sign-in, if it comes to that.
 */
export async function renew(challenge: Challenge, turn: Turn): Promise<OpenSignIn | undefined> {
  const { settings, records } = turn;
  await saveRefreshed(turn);
  const grant = await records.grant();
  // A refresh cannot widen a token's scope.
  const lacksScope = challenge.stepUp && isStrictScopeSuperset(challenge.scope, grant?.scope);
  if (grant && grant.tokens.access_token !== challenge.usedToken && !lacksScope) return undefined;

  const signIns = await records.signIns();
  const live = signIns.filter(isLive);
  const refreshToken = grant?.tokens.refresh_token;
  const wasRefused = grant && live.some(({ refusedGrant }) => refusedGrant === grant.id);
  let discovery: Discovery | undefined;
  let outcome: RefreshOutcome | undefined;
  if (grant && refreshToken && !lacksScope && !wasRefused) {
    const { server } = (discovery = await findServer(turn));
    // A refresh token goes only to the server that gave it.
    if (issuerOf(server) === issuerOf(grant.server))
      outcome = await refresh(grant, refreshToken, server, turn);
    if (outcome === 'renewed') return undefined;
  }

  const needed = computeScopeUnion(settings.scope, grant?.scope, challenge.scope);
  const open = outcome ? undefined : live.find((signIn) => fits(signIn, needed, turn));
  if (open) return open;

  const { server, defaultScope } = discovery ?? (await findServer(turn));
  const refusedGrant = outcome || wasRefused ? grant?.id : undefined;
  const plan = { server, redirectUrl: settings.redirectUrl, scope: needed ?? defaultScope };
  const refusedClient = outcome === 'client refused' ? grant?.client.client_id : undefined;
  const earlier = [...signIns, ...(grant ? [grant] : [])].filter(
    ({ client }) => client.client_id !== refusedClient,
  );
  return begin({ ...plan, refusedGrant }, earlier, turn);
}

/** Answers a request of `signIn`. */
export async function beginOnRequest(
  request: BeginRequest,
  turn: Turn,
): Promise<OpenSignIn | undefined> {
  const { settings, records, requests } = turn;
  const grant = await records.grant();
  const signIns = await records.signIns();
  const open = signIns.find((signIn) => isLive(signIn) && fits(signIn, undefined, turn));
  const wanted = request.refused || open !== undefined;
  if (grant && !wanted) return undefined;

  const { server, defaultScope }: Discovery = open ?? (await findServer(turn));
  // A server may list its tools to anyone, and ask for a token only when one is called.
  if (!wanted && !server.metadata && !server.resource) {
    requests.throwIfFailed();
    return undefined;
  }
  const plan = {
    server,
    redirectUrl: (await request.listen?.(settings.redirectUrl)) ?? settings.redirectUrl,
    scope: computeScopeUnion(settings.scope, grant?.scope, open?.scope) ?? defaultScope,
    refusedGrant: open?.refusedGrant,
  };
  // After a refused refresh, the grant's client may be one that the server has forgotten.
  return begin(plan, grant && !plan.refusedGrant ? [...signIns, grant] : signIns, turn);
}
