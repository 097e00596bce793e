import {
  assertSecureTokenEndpoint,
  computeScopeUnion,
  exchangeAuthorization,
  startAuthorization,
  validateAuthorizationResponseIssuer,
  type FetchLike,
  type OAuthClientInformationMixed,
} from '@modelcontextprotocol/client';
import { excerpt } from '../data/values.js';
import { withSecret, type SignInPlan } from './clients.js';
import type { AuthServer, Grant, OpenSignIn } from './formats.js';
import type { Settings } from './options.js';

const SIGN_IN_MS = 600_000;

/** Whether a sign-in's ten minutes are not yet over. */
export const isLive = ({ expiresAt }: OpenSignIn): boolean => expiresAt > Date.now();

/** Adds the scope without which some servers give no refresh token. */
export function withOfflineAccess(scope: string | undefined, { metadata }: AuthServer) {
  const offered = metadata?.scopes_supported?.includes('offline_access');
  return scope && offered ? computeScopeUnion(scope, 'offline_access') : scope;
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

/** Makes the URL, the `state` and the PKCE verifier of a sign-in. */
export async function openSignIn(
  plan: SignInPlan,
  client: OAuthClientInformationMixed,
): Promise<OpenSignIn> {
  const { server, redirectUrl, scope } = plan;
  const state = crypto.randomUUID();
  const { authorizationUrl, codeVerifier } = await startAuthorization(server.url, {
    metadata: server.metadata,
    resource: server.resource,
    clientInformation: client,
    redirectUrl,
    scope,
    state,
  });
  checkPage(authorizationUrl);
  const expiresAt = Date.now() + SIGN_IN_MS;
  return {
    ...plan,
    client,
    state,
    authorizationUrl: authorizationUrl.href,
    codeVerifier,
    expiresAt,
  };
}

/** The query of a callback, which may be given as text: a URL, a path or the query itself. */
export function queryOf(callback: URLSearchParams | string): URLSearchParams {
  return typeof callback === 'string'
    ? new URLSearchParams(callback.replace(/^[^?=]*\?|#.*/g, ''))
    : new URLSearchParams(callback);
}

/** Throws unless a callback's `iss` is that of the server that the user was sent to. */
export function checkCallbackIssuer(query: URLSearchParams, { metadata }: AuthServer): void {
  validateAuthorizationResponseIssuer({
    iss: query.get('iss') ?? undefined,
    expectedIssuer: metadata?.issuer,
    issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
  });
}

/** Exchanges the code in a callback, whose `state` and `iss` have been checked, for tokens. */
export async function redeem(
  query: URLSearchParams,
  { server, client, codeVerifier, redirectUrl, scope }: OpenSignIn,
  settings: Settings,
  fetchFn: FetchLike,
): Promise<Grant> {
  const authorizationCode = query.get('code');
  if (!authorizationCode) {
    const said = [query.get('error'), query.get('error_description')].filter(Boolean).join(': ');
    throw new Error(`the sign-in ended without a code: ${JSON.stringify(excerpt(said))}.`);
  }
  const tokens = await exchangeAuthorization(server.url, {
    metadata: server.metadata,
    resource: server.resource,
    clientInformation: withSecret(client, settings),
    redirectUri: redirectUrl,
    iss: query.get('iss') ?? undefined,
    authorizationCode,
    codeVerifier,
    fetchFn,
  });
  const id = crypto.randomUUID();
  return { id, signInId: id, server, client, tokens, scope: tokens.scope ?? scope };
}
