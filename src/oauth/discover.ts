import {
  checkResourceAllowed,
  discoverOAuthServerInfo,
  resourceUrlFromServerUrl,
} from '@modelcontextprotocol/client';
import type { OAuthRequests } from './requests.js';
import type { AuthServer } from './formats.js';

/** What an MCP server says about signing in to it. */
export interface Discovery {
  readonly server: AuthServer;
  /** The scope to ask for when nobody names one. */
  readonly defaultScope?: string;
}

/** The name by which an authorization server is compared with another. */
export const issuerOf = ({ url, metadata }: AuthServer): string =>
  (metadata?.issuer ?? url).replace(/\/$/, '');

/** Throws unless `server` is the expected one. */
export function checkIssuer(server: AuthServer, expected: string | undefined): void {
  if (expected === undefined || issuerOf(server) === issuerOf({ url: expected })) return;
  throw new Error(
    `it names the authorization server ${JSON.stringify(issuerOf(server))}, but ${expected} is expected.`,
  );
}

/** Finds the authorization server of an MCP server. */
export async function discover(
  serverUrl: URL,
  resourceMetadataUrl: URL | undefined,
  requests: OAuthRequests,
): Promise<Discovery> {
  const { fetchFn } = requests;
  const found = await discoverOAuthServerInfo(serverUrl, { resourceMetadataUrl, fetchFn });
  const { resource, scopes_supported } = found.resourceMetadata ?? {};
  const requestedResource = resourceUrlFromServerUrl(serverUrl);
  if (resource && !checkResourceAllowed({ requestedResource, configuredResource: resource }))
    throw new Error(`its metadata is for another server, ${JSON.stringify(resource)}.`);
  const { authorizationServerUrl: url, authorizationServerMetadata: metadata } = found;
  return { server: { url, metadata, resource }, defaultScope: scopes_supported?.join(' ') };
}
