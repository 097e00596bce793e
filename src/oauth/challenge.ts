import { extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import type { HttpResponse } from '../transports/http/client.js';
import type { Challenge } from './credentials.js';

const hasScheme = (header: string, scheme: string) =>
  new RegExp(`(?:^|,)\\s*${scheme}(?:[\\s,]|$)`, 'i').test(header);

/** Reads a 401 or a 403. Gives nothing for a 403 that no token can fix. */
export function challengeOf(
  refusal: HttpResponse,
  request: Pick<Challenge, 'usedToken' | 'isRepeat'>,
): Challenge | undefined {
  const { status } = refusal;
  const header = refusal.header('www-authenticate') ?? '';
  const withHeader = (value: string) =>
    new Response(null, { status, headers: { 'www-authenticate': value } });
  // The SDK reads only a header that starts with its scheme, and a gateway may put `Basic` first.
  const fromScheme = /(?:^|,)\s*((?:Bearer|DPoP) .*)/i.exec(header)?.[1] ?? '';
  const { error, scope, resourceMetadataUrl } = extractWWWAuthenticateParams(
    withHeader(fromScheme),
  );
  const stepUp = status === 403;
  if (stepUp && error !== 'insufficient_scope') return undefined;
  const demandsDpop = hasScheme(header, 'DPoP') && !hasScheme(header, 'Bearer');
  const response = withHeader(header);
  return { ...request, stepUp, scope, resourceMetadataUrl, demandsDpop, response };
}

/** Whether a refusal only asks that the DPoP proof has the nonce that it gives. */
export function asksForNonce(refusal: HttpResponse): boolean {
  const header = refusal.header('www-authenticate') ?? '';
  return header.includes('use_dpop_nonce') && refusal.header('dpop-nonce') !== undefined;
}
