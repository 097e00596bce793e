import { DpopSession, generateDpopKeyPair } from '@modelcontextprotocol/client';
import type { DpopAlg, DpopKeyPair, OAuthTokens } from '@modelcontextprotocol/client';
import type { AuthServer, DpopKey } from './formats.js';

/** Web Crypto's parameters for the algorithms that we offer, in order of preference. */
const ALGORITHMS: Record<string, EcKeyImportParams | RsaHashedImportParams> = {
  ES256: { name: 'ECDSA', namedCurve: 'P-256' },
  ES384: { name: 'ECDSA', namedCurve: 'P-384' },
  PS256: { name: 'RSA-PSS', hash: 'SHA-256' },
  RS256: { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' },
};

/** Whether an access token counts only with a DPoP proof. */
export const isBound = (tokens: OAuthTokens | undefined): boolean =>
  tokens?.token_type?.toLowerCase() === 'dpop';

/** Makes a key that this server takes. It is stored with the tokens, so that any process can use them. */
export async function newDpopKey({ metadata }: AuthServer): Promise<DpopKey> {
  const { dpop_signing_alg_values_supported: offered }: Record<string, unknown> = metadata ?? {};
  const shared = Object.keys(ALGORITHMS).find(
    (alg) => Array.isArray(offered) && offered.includes(alg),
  );
  const alg = (shared ?? 'ES256') as DpopAlg;
  const { privateKey, publicJwk, thumbprint } = await generateDpopKeyPair({
    alg,
    extractable: true,
  });
  const privateJwk = await crypto.subtle.exportKey('jwk', privateKey);
  return { alg, thumbprint, privateJwk, publicJwk };
}

async function sessionWith(key: DpopKey): Promise<DpopSession> {
  const { alg, thumbprint, privateJwk, publicJwk } = key;
  const load = (jwk: JsonWebKey, use: KeyUsage) =>
    crypto.subtle.importKey('jwk', jwk, ALGORITHMS[alg] ?? alg, false, [use]);
  const [privateKey, publicKey] = [await load(privateJwk, 'sign'), await load(publicJwk, 'verify')];
  const keyPair = { alg, thumbprint, publicJwk, privateKey, publicKey } as DpopKeyPair;
  return DpopSession.create({ keyPair });
}

/** Gives the signer for a stored key. That of the latest key is kept, with the nonces that servers have given it. */
export class DpopSessions {
  #latest: { readonly thumbprint: string; readonly session: Promise<DpopSession> } | undefined;

  for(key: DpopKey): Promise<DpopSession> {
    const { thumbprint } = key;
    if (this.#latest?.thumbprint !== thumbprint)
      this.#latest = { thumbprint, session: sessionWith(key) };
    return this.#latest.session;
  }
}
