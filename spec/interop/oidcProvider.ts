import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { calculateJwkThumbprint, EmbeddedJWK, jwtVerify } from 'jose';
import Provider from 'oidc-provider';
import { hostWorkshop } from '../features/hosting.js';
import { reply } from '../features/issuer.js';
import { REDIRECT_URL } from '../oauth/support.js';
import { onCleanUp } from '../support/servers.js';

/** A secret that counts only if it is escaped as RFC 6749 says. */
export const SHOP = { clientId: 'shop', clientSecret: 'SECRET+of%the shop=' };

/** Whether a request has a proof of the key that its token is bound to. */
async function hasProof({ headers, method, url }, token: string, thumbprint: string) {
  const verified = await jwtVerify(headers.dpop, EmbeddedJWK, { typ: 'dpop+jwt' });
  const { htm, htu, ath } = verified.payload;
  const hash = createHash('sha256').update(token).digest('base64url');
  const isForRequest = htm === method && htu === url.origin + url.pathname && ath === hash;
  return (
    isForRequest && (await calculateJwkThumbprint(verified.protectedHeader.jwk)) === thumbprint
  );
}

/** `oidc-provider`, with rotating refresh tokens, and a workshop that takes only its tokens. */
export async function workshopBehindOidcProvider({ dpop = false } = {}) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => (server.close(), server.closeAllConnections()));
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: SHOP.clientId,
        client_secret: SHOP.clientSecret,
        redirect_uris: [REDIRECT_URL],
        grant_types: ['authorization_code', 'refresh_token'],
      },
    ],
    scopes: ['openid', 'offline_access', 'read'],
    rotateRefreshToken: true,
    features: {
      registration: { enabled: true },
      revocation: { enabled: true },
      dPoP: { enabled: true, nonceSecret: randomBytes(32), requireNonce: () => dpop },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: 'read', accessTokenFormat: 'opaque' }),
      },
    },
  });
  // As most OpenID providers, it is to be found by its OpenID configuration alone.
  const serve = provider.callback();
  server.on('request', (request, response) =>
    request.url.includes('oauth-authorization-server')
      ? reply(response, 404, {})
      : serve(request, response),
  );

  const events: string[] = [];
  const issued = { access: [], refresh: [] };
  for (const name of ['registration_create.success', 'grant.success', 'grant.revoked'])
    provider.on(name, () => events.push(name));
  provider.on('access_token.saved', (token) => issued.access.push(token));
  provider.on('refresh_token.saved', (token) => issued.refresh.push(token));

  let nonce = 0;
  const host = await hostWorkshop(async (seen, response) => {
    const { url, headers } = seen;
    if (url.pathname === '/resource')
      return reply(response, 200, { resource: url.origin, authorization_servers: [issuer] });
    const wanted = dpop ? 'DPoP' : 'Bearer';
    const refuse = (error) =>
      reply(
        response,
        401,
        {},
        {
          'www-authenticate': `${wanted} error="${error}", scope="read", resource_metadata="${url.origin}/resource"`,
          'dpop-nonce': `nonce-${nonce}`,
        },
      );
    const [scheme, value] = headers.authorization?.split(' ') ?? [];
    const token = scheme === wanted && (await provider.AccessToken.find(value));
    if (!token || token.aud !== url.origin) return refuse('invalid_token');
    if (!dpop) return;
    if (!(await hasProof(seen, value, token.jkt))) return refuse('invalid_dpop_proof');
    const { payload } = await jwtVerify(headers.dpop, EmbeddedJWK);
    if (payload.nonce !== `nonce-${nonce}`) refuse('use_dpop_nonce');
  });

  /** Logs in and agrees on the provider's own pages, and gives the address of the callback. */
  async function agree(page: string) {
    const cookies = new Map();
    let [url, body] = [page, undefined];
    while (url.startsWith(`${issuer}/`)) {
      const headers = { cookie: [...cookies.values()].join('; ') };
      const method = body ? 'POST' : 'GET';
      const response = await fetch(url, { method, headers, body, redirect: 'manual' });
      for (const each of response.headers.getSetCookie())
        cookies.set(each.split('=')[0], each.split(';')[0]);
      const html = await response.text();
      if (response.status >= 400) throw new Error(html);
      const [, prompt] = /name="prompt" value="(\w+)"/.exec(html) ?? [];
      body = prompt && new URLSearchParams({ prompt, login: 'ada', password: 'any' });
      if (!prompt) url = new URL(response.headers.get('location'), url).href;
    }
    return url;
  }

  return {
    ...host,
    agree,
    count: (event: string) => events.filter((each) => each === event).length,
    changeNonce: () => nonce++,
    expireTokens: () => Promise.all(issued.access.map((token) => token.destroy())),
    forgetClient: (id: string) => provider.Client.adapter.destroy(id),
    /** Whether the latest access token and the latest refresh token are still good. */
    liveTokens: async () => [
      Boolean(await provider.AccessToken.find(issued.access.at(-1).jti)),
      Boolean(await provider.RefreshToken.find(issued.refresh.at(-1).jti)),
    ],
  };
}
