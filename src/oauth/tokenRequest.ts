import { OAuthError, type OAuthTokens } from '@modelcontextprotocol/client';
import type { refreshAuthorization } from '@modelcontextprotocol/client';
import { waysToAuthenticate, type Authenticate } from './clientAuthentication.js';
import { newDpopKey } from './dpop.js';
import type { DpopKey, Registration } from './formats.js';
import type { Turn } from './turn.js';

/** The options that the SDK's token requests share. */
type Shared = Omit<
  Parameters<typeof refreshAuthorization>[1],
  'refreshToken' | 'scope' | 'resource'
>;

/** Tokens, and the key that they may be bound to. */
export interface Issued {
  readonly tokens: OAuthTokens;
  readonly dpopKey: DpopKey | undefined;
}

/** Whether an error is the authorization server's, with one of these codes. */
export const hasErrorCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof OAuthError && codes.includes(error.code);

/** Whether the authorization server does not know the client, or its secret. */
export const isClientRefusal = (error: unknown): boolean =>
  hasErrorCode(error, 'invalid_client', 'unauthorized_client');

const missesProof = (error: unknown) =>
  error instanceof OAuthError && /dpop/i.test(`${error.code} ${error.message}`);

/**
 * Makes a token request. It is made again with DPoP if the server misses a proof, and with the
 * client's other way to authenticate if the first is refused.
 */
export async function requestTokens(
  from: Registration & { readonly dpopKey?: DpopKey },
  { settings, requests, memory }: Turn,
  send: (shared: Shared) => Promise<OAuthTokens>,
): Promise<Issued> {
  const { server, client } = from;
  async function attempt(
    [authenticate, other]: [Authenticate, Authenticate?],
    dpopKey: DpopKey | undefined,
  ): Promise<Issued> {
    try {
      const tokens = await send({
        metadata: server.metadata,
        clientInformation: client,
        addClientAuthentication: authenticate,
        dpop: dpopKey && (await memory.dpop.for(dpopKey)),
        fetchFn: requests.fetchFn,
      });
      return { tokens, dpopKey };
    } catch (error) {
      requests.throwIfFailed();
      if (!dpopKey && missesProof(error))
        return attempt([authenticate, other], await newDpopKey(server));
      if (other && isClientRefusal(error)) return attempt([other], dpopKey);
      throw error;
    }
  }
  const key = from.dpopKey ?? (server.requiresDpop ? await newDpopKey(server) : undefined);
  return attempt(waysToAuthenticate(from, settings), key);
}
