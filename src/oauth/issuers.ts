import type { AuthServer } from './formats.js';

/** An issuer without its trailing slash, which servers and their users do not agree on. */
export const trimmed = (issuer: string): string => issuer.replace(/\/$/, '');

const originOf = (url: unknown) =>
  typeof url === 'string' && URL.canParse(url) ? new URL(url).origin : undefined;

/**
 * Whether a secret that goes by this metadata reaches the issuer that it names: the issuer has
 * published it, or has the endpoints. Anyone can publish metadata in another's name.
 */
export function isVouchedFor({ url, metadata }: AuthServer): boolean {
  if (!metadata) return true;
  const { issuer, token_endpoint, revocation_endpoint }: Record<string, unknown> = metadata;
  const isIssuers = (other: unknown) => originOf(other) === originOf(issuer);
  return isIssuers(url) || [token_endpoint, revocation_endpoint ?? token_endpoint].every(isIssuers);
}

/** The name by which an authorization server is compared with another. */
export function issuerOf(server: AuthServer): string {
  return trimmed(isVouchedFor(server) ? (server.metadata?.issuer ?? server.url) : server.url);
}

/** Whether an authorization server is the expected one, by where it was found or by what it calls itself. */
export function isIssuer({ url, metadata }: AuthServer, expected: string): boolean {
  return [url, metadata?.issuer ?? url].map(trimmed).includes(trimmed(expected));
}

/** The error for an authorization server that is not the expected one. */
export function unexpectedIssuer(server: AuthServer, expected: string, advice = ''): Error {
  const named = JSON.stringify(issuerOf(server));
  return new Error(
    `it names the authorization server ${named}, but ${expected} is expected.${advice}`,
  );
}
