import {
  assertSecureTokenEndpoint,
  isStrictScopeSuperset,
  startAuthorization,
} from '@modelcontextprotocol/client';
import type { BeginRequest } from '../model/signIn.js';
import { clientFor, usableRedirects, type ChosenClient, type SignInPlan } from './clients.js';
import { discover, type Discovery } from './discover.js';
import type { Grant, OpenSignIn, Registration } from './formats.js';
import { isIssuer } from './issuers.js';
import type { Settings } from './options.js';
import { exceeds, joinScopes, offlineParams, resourceFor, withOfflineAccess } from './providers.js';
import { fitsRedirect } from './redirects.js';
import { checkClientIssuer } from './secretIssuer.js';
import type { Turn } from './turn.js';

const SIGN_IN_MS = 600_000;
const MAX_OPEN_SIGN_INS = 8;

type Prepared = SignInPlan & ChosenClient & Pick<OpenSignIn, 'skipsConsent'>;

/** Whether a sign-in's ten minutes are not yet over. */
export const isLive = ({ expiresAt }: OpenSignIn): boolean => expiresAt > Date.now();

/** The scope that a grant's sign-in asked for, as far as that is known. */
export const scopeAskedFor = (grant: Grant | undefined) => grant?.requestedScope ?? grant?.scope;

/** The parameters of the sign-in page that depend on the options. An empty one is left out. */
function paramsOf({ server, scope, skipsConsent }: Prepared, settings: Settings) {
  return Object.entries({
    resource: resourceFor(server, scope, settings) ?? '',
    ...offlineParams(server, scope),
    ...(skipsConsent && { prompt: '' }),
    ...settings.authorizationParams,
  });
}

/** Whether an open sign-in is one that these settings would begin, for at least this scope. */
export function fits(signIn: OpenSignIn, scope: string | undefined, settings: Settings): boolean {
  const { redirectUrl, clientId, expectedIssuer } = settings;
  const { searchParams } = new URL(signIn.authorizationUrl);
  const given = Object.entries(settings.authorizationParams ?? {});
  if (settings.resource !== undefined) given.push(['resource', settings.resource || '']);
  return (
    isLive(signIn) &&
    fitsRedirect(signIn.redirectUrl, redirectUrl) &&
    (!clientId || signIn.client.client_id === clientId) &&
    (!expectedIssuer || isIssuer(signIn.server, expectedIssuer)) &&
    given.every(([name, value]) => (searchParams.get(name) ?? '') === value) &&
    !exceeds(signIn.scope, settings.maxScope) &&
    !isStrictScopeSuperset(scope, signIn.scope)
  );
}

/** Applications open this URL or link to it, so a server must not be able to name a file or a program. */
function checkPage(page: URL): void {
  try {
    if (/^https?:$/.test(page.protocol)) return void assertSecureTokenEndpoint(page);
  } catch {
    // Its error speaks of a token endpoint.
  }
  throw new Error('its sign-in page is neither on HTTPS nor on this machine.');
}

/** Makes the URL, the `state` and the PKCE verifier of a sign-in, stores it, and clears away the lapsed ones. */
export async function openSignIn(prepared: Prepared, turn: Turn): Promise<OpenSignIn> {
  const { settings, records, requests } = turn;
  const { server, client, redirectUrl, scope } = prepared;
  const state = crypto.randomUUID();
  const { authorizationUrl: page, codeVerifier } = await startAuthorization(server.url, {
    metadata: server.metadata,
    clientInformation: client,
    skipOfflineAccessConsentPrompt: true,
    redirectUrl,
    scope,
    state,
  });
  for (const [name, value] of paramsOf(prepared, settings))
    if (value) page.searchParams.set(name, value);
  checkPage(page);
  await requests.checkAddress(page);

  const expiresAt = Date.now() + SIGN_IN_MS;
  const signIn = { ...prepared, state, authorizationUrl: page.href, codeVerifier, expiresAt };
  await records.addSignIn(signIn);
  await records.setSpareClient(undefined);
  const all = await records.signIns();
  await records.deleteSignIns(all.filter((each, at) => !isLive(each) || at >= MAX_OPEN_SIGN_INS));
  return signIn;
}

/** The clients that earlier sign-ins have used, the latest first. */
export async function earlierClients({ records }: Turn): Promise<Registration[]> {
  const found = [await records.signIns(), await records.grant(), await records.spareClient()];
  return found.flat().filter((each) => each !== undefined);
}

/** Finds a client for a sign-in, and opens it. */
export async function beginSignIn(
  plan: SignInPlan,
  earlier: readonly Registration[],
  turn: Turn,
): Promise<OpenSignIn> {
  const { settings, records, requests } = turn;
  const whole = { ...plan, scope: withOfflineAccess(plan.scope, plan.server) };
  const chosen = await clientFor(whole, earlier, turn);
  requests.throwIfFailed();
  await checkClientIssuer(plan.server, await records.grant(), settings, records.values);
  return openSignIn({ ...whole, ...chosen }, turn);
}

/** Has the application listen: on the port of a client that is registered already, if that is free. */
async function listenFor(
  plan: SignInPlan,
  earlier: readonly Registration[],
  { listen }: BeginRequest,
) {
  if (!listen) return plan.redirectUrl;
  const registered = earlier
    .flatMap((each) => usableRedirects(each, plan))
    .find((url) => url !== plan.redirectUrl);
  return registered
    ? listen(registered).catch(() => listen(plan.redirectUrl))
    : listen(plan.redirectUrl);
}

/** Answers `beginAuth()`. It gives nothing if there is nothing to sign in for. */
export async function beginOnRequest(
  request: BeginRequest,
  turn: Turn,
): Promise<OpenSignIn | undefined> {
  const { settings, records, requests } = turn;
  const grant = await records.grant();
  const open = (await records.signIns()).find((signIn) => fits(signIn, undefined, settings));
  const wanted = request.refused || open !== undefined;
  if (grant && !wanted) return undefined;
  if (open && !request.listen) return open;

  const { server, defaultScope }: Discovery = open ?? (await discover(turn, grant?.server));
  // A server may list its tools to anyone, and ask for a token only when one is called.
  if (!wanted && !server.metadata && !server.resource) {
    requests.throwIfFailed();
    return undefined;
  }
  const plan = {
    server,
    redirectUrl: settings.redirectUrl,
    scope: joinScopes(settings, scopeAskedFor(grant), open?.scope) ?? defaultScope,
    refusedGrant: open?.refusedGrant,
  };
  // After a refused refresh, the other clients may be ones that the server has forgotten.
  const earlier = open?.refusedGrant ? [open] : await earlierClients(turn);
  const redirectUrl = await listenFor(plan, earlier, request);
  return beginSignIn({ ...plan, redirectUrl }, earlier, turn);
}
