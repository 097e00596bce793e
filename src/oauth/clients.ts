import {
  exchangeAuthorization,
  isStrictScopeSuperset,
  registerClient,
  RegistrationRejectedError,
  resolveClientMetadata,
} from '@modelcontextprotocol/client';
import { NoOAuth } from './errors.js';
import type { OpenSignIn, Registration } from './formats.js';
import { issuerOf } from './issuers.js';
import { AUTH_METHODS } from './options.js';
import { fitsRedirect, redirectsToRegister } from './redirects.js';
import { OAuthRequests } from './requests.js';
import { isClientRefusal, requestTokens } from './tokenRequest.js';
import type { Turn } from './turn.js';

/** How long after a server has shown that it knows a client this is taken for granted. */
const CONFIRMED_MS = 60_000;

/** The sign-in that a client is needed for. */
export type SignInPlan = Pick<OpenSignIn, 'server' | 'redirectUrl' | 'scope' | 'refusedGrant'>;

/** A client for a sign-in, and the one of its redirect URLs to use. */
export type ChosenClient = Pick<OpenSignIn, 'client' | 'confirmedAt' | 'redirectUrl'>;

/** The redirect URLs with which a client that rxmcp registered can serve a sign-in. It has none if it cannot. */
export function usableRedirects({ server, client }: Registration, plan: SignInPlan): string[] {
  const isUsable =
    issuerOf(server) === issuerOf(plan.server) &&
    'redirect_uris' in client &&
    !(client.scope && isStrictScopeSuperset(plan.scope, client.scope)) &&
    (client.client_secret_expires_at || Infinity) * 1000 > Date.now();
  return isUsable ? client.redirect_uris.filter((url) => fitsRedirect(url, plan.redirectUrl)) : [];
}

/**
 * Whether the server has lost a registration, which its sign-in page would tell only the user. A
 * token endpoint checks the client before the code, so a made-up code finds out.
 */
async function isForgotten(registration: Registration, redirectUri: string, turn: Turn) {
  // An outage here is no reason to fail the sign-in.
  const apart = { ...turn, requests: new OAuthRequests(turn.requests.context) };
  const [authorizationCode, codeVerifier] = [crypto.randomUUID(), crypto.randomUUID().repeat(2)];
  return requestTokens(registration, apart, (shared) =>
    exchangeAuthorization(registration.server.url, {
      ...shared,
      iss: registration.server.metadata?.issuer,
      authorizationCode,
      codeVerifier,
      redirectUri,
    }),
  ).then(() => false, isClientRefusal);
}

async function register(plan: SignInPlan, { settings, requests }: Turn): Promise<ChosenClient> {
  const { server, redirectUrl, scope } = plan;
  const { url, metadata } = server;
  if (metadata && !metadata.registration_endpoint)
    throw new Error('its authorization server registers no clients. Give oauth() a clientId.');
  const methods = metadata?.token_endpoint_auth_methods_supported ?? ['none'];
  const clientMetadata = resolveClientMetadata({
    redirectUrl,
    clientMetadata: {
      client_name: settings.clientName ?? 'rxmcp',
      redirect_uris: redirectsToRegister(redirectUrl),
      response_types: ['code'],
      token_endpoint_auth_method:
        settings.tokenEndpointAuthMethod ?? AUTH_METHODS.find((method) => methods.includes(method)),
    },
  });
  const { fetchFn } = requests;
  const client = await registerClient(url, { metadata, clientMetadata, scope, fetchFn }).catch(
    (cause: unknown) => {
      // With no metadata of either kind the endpoint was a guess, and only a 400 shows that it exists.
      const exists = cause instanceof RegistrationRejectedError && cause.status === 400;
      throw (metadata ?? server.resource ?? exists)
        ? cause
        : new NoOAuth('it offers no OAuth.', { cause });
    },
  );
  return { client, redirectUrl, confirmedAt: Date.now() };
}

/** The client for a sign-in: that of the options, a metadata document, an earlier one or a new one. */
export async function clientFor(
  plan: SignInPlan,
  earlier: readonly Registration[],
  turn: Turn,
): Promise<ChosenClient> {
  const { clientId, clientMetadataUrl } = turn.settings;
  const takesDocument = plan.server.metadata?.client_id_metadata_document_supported;
  const givenId = clientId || (takesDocument && clientMetadataUrl);
  if (givenId) return { client: { client_id: givenId }, redirectUrl: plan.redirectUrl };

  const reusable = earlier.find((each) => usableRedirects(each, plan).length > 0);
  if (!reusable) return register(plan, turn);
  const { client, confirmedAt = 0 } = reusable;
  const [redirectUrl = plan.redirectUrl] = usableRedirects(reusable, plan);
  if (Date.now() - confirmedAt < CONFIRMED_MS) return { client, redirectUrl, confirmedAt };
  return (await isForgotten({ server: plan.server, client }, redirectUrl, turn))
    ? register(plan, turn)
    : { client, redirectUrl, confirmedAt: Date.now() };
}
