import {
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  resourceUrlFromServerUrl,
  type AuthorizationServerMetadata,
  type FetchLike,
} from '@modelcontextprotocol/client';
import type { AuthServer } from './formats.js';
import { isIssuer, isVouchedFor, trimmed, unexpectedIssuer } from './issuers.js';
import type { Settings } from './options.js';
import { isEntraHost } from './providers.js';
import type { Turn } from './turn.js';

/** What an MCP server says about signing in to it. */
export interface Discovery {
  readonly server: AuthServer;
  /** The scope to ask for when nobody names one. */
  readonly defaultScope?: string;
}

/** An authorization server's whole metadata. Of an OpenID provider's, the SDK drops the fields for revocation and DPoP. */
export async function metadataAt(
  url: string,
  fetchFn: FetchLike,
): Promise<AuthorizationServerMetadata | undefined> {
  let last: Response | undefined;
  const checked = await discoverAuthorizationServerMetadata(url, {
    skipIssuerValidation: true,
    fetchFn: async (...request) => (last = await fetchFn(...request)).clone(),
  });
  return checked && { ...((await last?.json()) as object), ...checked };
}

/** Throws unless the metadata is that of the server where it was found, and the server is the expected one. */
function checkIssuer(server: AuthServer, { expectedIssuer, clientSecret }: Settings): void {
  if (expectedIssuer && !isIssuer(server, expectedIssuer))
    throw unexpectedIssuer(server, expectedIssuer);
  const { url, metadata } = server;
  // Entra answers for a tenant's domain, and for `common`, with the tenant's id or a placeholder.
  if (!metadata || trimmed(metadata.issuer) === trimmed(url) || isEntraHost(url)) return;
  const mismatch = `the metadata at ${JSON.stringify(url)} names the issuer ${JSON.stringify(metadata.issuer)}`;
  if (!expectedIssuer)
    throw new Error(`${mismatch}. If you trust it, give that as expectedIssuer.`);
  if (clientSecret && !isVouchedFor(server) && trimmed(url) !== trimmed(expectedIssuer))
    throw new Error(`${mismatch}, but would send the clientSecret to another host.`);
}

async function resourceMetadata({ requests, memory, settings }: Turn) {
  const { serverUrl } = requests.context.setup;
  const options = { resourceMetadataUrl: memory.resourceMetadataUrl };
  const found = await discoverOAuthProtectedResourceMetadata(serverUrl, options, requests.fetchFn)
    // A server of before 2025-06-18 has none. A `TypeError` is a failure of the network.
    .catch((error: unknown) => (error instanceof TypeError ? requests.rethrow(error) : undefined));
  const requestedResource = resourceUrlFromServerUrl(serverUrl);
  const isUsed = found && settings.resource === undefined;
  if (isUsed && !checkResourceAllowed({ requestedResource, configuredResource: found.resource }))
    throw new Error(`its metadata is for another server, ${JSON.stringify(found.resource)}.`);
  return found;
}

/**
 * Finds the authorization server of an MCP server.
 *
 * @param known - What was found before. It stands in for documents that are missing now, as behind a maintenance page.
 */
export async function discover(turn: Turn, known?: AuthServer): Promise<Discovery> {
  const { requests, memory, settings } = turn;
  const found = await resourceMetadata(turn);
  const fallback = known?.url ?? new URL('/', requests.context.setup.serverUrl).href;
  const url = found?.authorization_servers?.[0] ?? fallback;
  const before = url === known?.url ? known : undefined;
  const server = {
    url,
    metadata: (await metadataAt(url, requests.fetchFn)) ?? before?.metadata,
    resource: found?.resource ?? before?.resource,
    requiresDpop: memory.demandsDpop || found?.dpop_bound_access_tokens_required || undefined,
  };
  checkIssuer(server, settings);
  return { server, defaultScope: found?.scopes_supported?.join(' ') };
}
