import { assertSecureTokenEndpoint } from '@modelcontextprotocol/client';
import { messageOf } from '../model/errors.js';
import { waysToAuthenticate, type Authenticate } from './clientAuthentication.js';
import { metadataAt } from './discover.js';
import type { AuthServer, Grant } from './formats.js';
import { issuerOf } from './issuers.js';
import type { Records } from './records.js';
import { OAuthRequests } from './requests.js';
import type { Turn } from './turn.js';

/** Less than a request's deadline, so that a server which hangs does not fail the sign-out. */
const REVOKE_MS = 10_000;

const endpointIn = ({ metadata }: AuthServer): unknown =>
  (metadata as Record<string, unknown> | undefined)?.revocation_endpoint;

/** The server's revocation endpoint. Version 1 stored an OpenID provider's metadata without it, so it may have to be looked up. */
async function endpointOf(server: AuthServer, { requests }: Turn): Promise<unknown> {
  if (!server.metadata || endpointIn(server)) return endpointIn(server);
  const current = { ...server, metadata: await metadataAt(server.url, requests.fetchFn) };
  requests.throwIfFailed();
  return issuerOf(current) === issuerOf(server) ? endpointIn(current) : undefined;
}

/** Revokes a grant's tokens (RFC 7009), and resolves to whether its server offers that. The SDK has no function for it. */
async function revokeTokens(grant: Grant, turn: Turn): Promise<boolean> {
  const endpoint = await endpointOf(grant.server, turn);
  if (typeof endpoint !== 'string') return false;
  const [first, other] = waysToAuthenticate(grant, turn.settings);
  // Python's `mcp` wants the field even where it is empty.
  const withEmptySecret: Authenticate = (headers, form) => {
    first(headers, form);
    if (form.has('client_id') && !form.has('client_secret')) form.set('client_secret', '');
  };

  function send(kind: string, token: string, authenticate: Authenticate) {
    const headers = new Headers({ 'content-type': 'application/x-www-form-urlencoded' });
    const body = new URLSearchParams({ token, token_type_hint: kind });
    authenticate(headers, body);
    const init = { method: 'POST', headers, body, redirect: 'manual' } as const;
    return turn.requests.fetchFn(assertSecureTokenEndpoint(endpoint as string), init);
  }

  async function revokeOne(kind: 'refresh_token' | 'access_token') {
    const token = grant.tokens[kind];
    if (!token) return undefined;
    const response = await send(kind, token, first);
    const isAboutClient = response.status === 400 || response.status === 401;
    return isAboutClient ? send(kind, token, other ?? withEmptySecret) : response;
  }

  const ofRefreshToken = await revokeOne('refresh_token');
  const ofAccessToken = await revokeOne('access_token');
  // A server need not be able to revoke access tokens, which expire by themselves.
  const response = ofRefreshToken ?? ofAccessToken;
  if (response && !response.ok) throw new Error(`HTTP ${response.status}`);
  return true;
}

/** Revokes a grant's tokens if that can be done, and resolves to whether it was. A failure is a warning. */
export function revoke(grant: Grant, turn: Turn): Promise<boolean> {
  const signal = AbortSignal.timeout(REVOKE_MS);
  const requests = new OAuthRequests({ ...turn.requests.context, signal });
  return revokeTokens(grant, { ...turn, requests }).catch((error: unknown) => {
    turn.host.warn(`The tokens are forgotten, but could not be revoked (${messageOf(error)}).`);
    return false;
  });
}

/**
 * Forgets the tokens and the open sign-ins in these records, and revokes the tokens. The caller has
 * their lock. It resolves to whether there were tokens.
 */
export async function signOut(records: Records, turn: Turn): Promise<boolean> {
  const [grant, signIns] = [await records.grant(), await records.signIns()];
  await records.deleteSignIns(signIns);
  await records.setGrant(undefined);
  const isRevoked = grant !== undefined && (await revoke(grant, turn));

  // The client is kept, so that the next sign-in need not register another.
  const used = grant ?? signIns[0] ?? (await records.spareClient());
  const spare = used && { ...used, confirmedAt: isRevoked ? Date.now() : undefined };
  await turn.records.setSpareClient(spare).catch(() => undefined);
  return grant !== undefined;
}
