import {
  computeScopeUnion,
  extractWWWAuthenticateParams,
  isStrictScopeSuperset,
  type AuthProvider,
  type FetchLike,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../core/errors.js';
import type { LinkHost } from '../link.js';
import type { HttpResponse } from './client.js';
import { Outage, runFlow } from './oauthFlow.js';

/** Whether a provider runs OAuth, rather than only giving a token. */
export function isOAuth(
  provider: OAuthClientProvider | AuthProvider,
): provider is OAuthClientProvider {
  return 'tokens' in provider;
}

/** Drives the SDK's OAuth functions for one server. It outlives sessions, as an interactive flow does. */
export class Authorizer {
  #resourceMetadataUrl: URL | undefined;
  #scope: string | undefined;
  /** The one flow that all refused requests wait for. A second would overwrite the first one's PKCE verifier. */
  #flow: Promise<void> | undefined;

  constructor(
    readonly provider: OAuthClientProvider | AuthProvider,
    private readonly serverUrl: URL,
  ) {}

  /** Lets a new session start a new flow. */
  reset(): void {
    this.#flow = undefined;
  }

  /** The bearer token of the moment. */
  async token(host: LinkHost): Promise<string | undefined> {
    const { provider } = this;
    const token = await this.#guard(host, async () =>
      isOAuth(provider) ? (await provider.tokens())?.access_token : provider.token(),
    );
    if (token) host.secrets.note('token', token);
    return token;
  }

  /** Answers a 401, or a 403 that asks for more scope. Resolves to whether the request is worth repeating. */
  async recover(
    refusal: HttpResponse,
    usedToken: string | undefined,
    fetchFn: FetchLike,
    host: LinkHost,
  ): Promise<boolean> {
    const { provider, serverUrl } = this;
    const headers = { 'www-authenticate': refusal.header('www-authenticate') ?? '' };
    const response = new Response(null, { status: refusal.status, headers });
    const challenge = extractWWWAuthenticateParams(response);
    const stepUp = refusal.status === 403;
    if (stepUp && (challenge.error !== 'insufficient_scope' || !isOAuth(provider))) return false;
    if (!isOAuth(provider) && !provider.onUnauthorized) return false;
    if ((await this.token(host)) !== usedToken) return true;

    this.#resourceMetadataUrl = challenge.resourceMetadataUrl ?? this.#resourceMetadataUrl;
    this.#flow ??= this.#guard(host, async () => {
      if (!isOAuth(provider)) return provider.onUnauthorized?.({ response, serverUrl, fetchFn });
      const granted = stepUp ? (await provider.tokens())?.scope : undefined;
      this.#scope = computeScopeUnion(this.#scope, granted, challenge.scope);
      // A refresh cannot widen a token's scope.
      const forceReauthorization = stepUp && isStrictScopeSuperset(this.#scope, granted);
      return this.#authorize(provider, { forceReauthorization }, fetchFn, host);
    }).then(() => this.reset());
    await this.#flow;
    return true;
  }

  /** Exchanges the code of an interactive flow for tokens. */
  finish(callback: URLSearchParams | string, fetchFn: FetchLike, host: LinkHost): Promise<void> {
    const query = typeof callback === 'string' ? new URLSearchParams({ code: callback }) : callback;
    const authorizationCode = query.get('code');
    const iss = query.get('iss') ?? undefined;
    return this.#guard(host, async () => {
      if (!isOAuth(this.provider)) throw new Error('its authProvider does not run OAuth');
      // The rest of a callback is not quoted: without a code, nothing vouches for where it came from.
      if (!authorizationCode) throw new Error('the callback holds no code; was access denied?');
      await this.#authorize(this.provider, { authorizationCode, iss }, fetchFn, host);
    });
  }

  #authorize(
    provider: OAuthClientProvider,
    options: object,
    fetch: FetchLike,
    host: LinkHost,
  ): Promise<void> {
    const known = {
      serverUrl: this.serverUrl,
      resourceMetadataUrl: this.#resourceMetadataUrl,
      scope: this.#scope,
    };
    return runFlow(provider, { ...known, ...options }, fetch, host);
  }

  async #guard<T>(host: LinkHost, step: () => Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (cause) {
      // A provider's own `fetch` fails with a TypeError.
      const down = cause instanceof Outage || cause instanceof TypeError;
      const text = `${down ? 'cannot get a token' : 'is not authorized'}: ${messageOf(cause)}`;
      const fault = down
        ? host.fault('connect', text, { cause, notRun: true })
        : host.fault('unauthorized', text, { cause, permanent: true });
      host.stale(fault);
      throw fault;
    }
  }
}
