import {
  isStrictScopeSuperset,
  registerClient,
  RegistrationRejectedError,
  resolveClientMetadata,
  type FetchLike,
  type OAuthClientInformationMixed,
} from '@modelcontextprotocol/client';
import { NoOAuth } from './credentials.js';
import { checkIssuer, issuerOf } from './discover.js';
import type { AuthServer, Registration } from './formats.js';
import type { Settings } from './options.js';

/** In order of preference. Python's `mcp` offers Basic, but refuses it as the SDK sends it. */
const AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic'];

/** The sign-in that a client is needed for. */
export interface SignInPlan {
  readonly server: AuthServer;
  readonly redirectUrl: string;
  readonly scope: string | undefined;
}

/** A stored client, with its secret if that is in the options. */
export function withSecret(
  client: OAuthClientInformationMixed,
  { clientId, clientSecret }: Settings,
): OAuthClientInformationMixed {
  return clientSecret && client.client_id === clientId
    ? { ...client, client_secret: clientSecret }
    : client;
}

/** Whether a client that rxmcp registered can serve another sign-in. */
function isReusable({ server, client }: Registration, plan: SignInPlan): boolean {
  const expiresAt = (client.client_secret_expires_at || Infinity) * 1000;
  return (
    issuerOf(server) === issuerOf(plan.server) &&
    'redirect_uris' in client &&
    client.redirect_uris.includes(plan.redirectUrl) &&
    !(client.scope && isStrictScopeSuperset(plan.scope, client.scope)) &&
    expiresAt > Date.now()
  );
}

async function register(plan: SignInPlan, name: string, fetchFn: FetchLike) {
  const { server, redirectUrl, scope } = plan;
  const { url, metadata } = server;
  if (metadata && !metadata.registration_endpoint)
    throw new Error('its authorization server registers no clients. Give oauth() a clientId.');
  const methods = metadata?.token_endpoint_auth_methods_supported ?? ['none'];
  const clientMetadata = resolveClientMetadata({
    redirectUrl,
    clientMetadata: {
      client_name: name,
      redirect_uris: [redirectUrl],
      response_types: ['code'],
      token_endpoint_auth_method: AUTH_METHODS.find((method) => methods.includes(method)),
    },
  });
  return registerClient(url, { metadata, clientMetadata, scope, fetchFn }).catch(
    (cause: unknown) => {
      // With no metadata of either kind the endpoint was a guess, and only a 400 shows that it exists.
      const exists = cause instanceof RegistrationRejectedError && cause.status === 400;
      throw (metadata ?? server.resource ?? exists)
        ? cause
        : new NoOAuth('it offers no OAuth.', { cause });
    },
  );
}

/** The client for a sign-in: that of the options, a metadata document, an earlier one or a new one. */
export async function clientFor(
  plan: SignInPlan,
  earlier: readonly Registration[],
  { clientId, clientMetadataUrl, clientName = 'rxmcp', expectedIssuer }: Settings,
  fetchFn: FetchLike,
): Promise<OAuthClientInformationMixed> {
  if (clientId) {
    // Its secret must not follow an MCP server that starts to name another authorization server.
    const used = earlier.find(({ client }) => client.client_id === clientId);
    checkIssuer(plan.server, expectedIssuer ?? (used && issuerOf(used.server)));
    return { client_id: clientId };
  }
  if (clientMetadataUrl && plan.server.metadata?.client_id_metadata_document_supported)
    return { client_id: clientMetadataUrl };
  const reusable = earlier.find((registration) => isReusable(registration, plan));
  return reusable?.client ?? register(plan, clientName, fetchFn);
}
