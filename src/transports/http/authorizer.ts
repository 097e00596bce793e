import {
  auth,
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

/** Whether a provider runs OAuth, rather than only giving a token. */
export function isOAuth(
  provider: OAuthClientProvider | AuthProvider,
): provider is OAuthClientProvider {
  return 'tokens' in provider;
}

/** The provider, with the SDK's warnings sent to the host instead of the console. */
function quiet(provider: OAuthClientProvider, host: LinkHost): OAuthClientProvider {
  const logger = { warn: (message: unknown) => host.warn(String(message)) };
  return new Proxy(provider, {
    get(target, key) {
      const value: unknown = Reflect.get(target, key);
      if (key === 'sdkLogger') return value ?? logger;
      return typeof value === 'function' ? (value.bind(target) as unknown) : value;
    },
  });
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
      return this.#authorize(provider, { fetchFn, forceReauthorization }, host);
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
      host.secrets.note('token', authorizationCode);
      await this.#authorize(this.provider, { fetchFn, authorizationCode, iss }, host);
    });
  }

  async #authorize(
    provider: OAuthClientProvider,
    options: Partial<Parameters<typeof auth>[1]>,
    host: LinkHost,
  ): Promise<void> {
    host.secrets.note('token', (await provider.tokens())?.refresh_token ?? '');
    host.secrets.note('secret', (await provider.clientInformation())?.client_secret ?? '');
    const outcome = await auth(quiet(provider, host), {
      serverUrl: this.serverUrl,
      resourceMetadataUrl: this.#resourceMetadataUrl,
      scope: this.#scope,
      ...options,
    });
    if (outcome !== 'AUTHORIZED') {
      throw new Error('the user has to sign in. Then pass the callback to finishAuth().');
    }
  }

  async #guard<T>(host: LinkHost, step: () => Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (cause) {
      // `fetch` fails with a TypeError: an authorization server that is down has refused nothing.
      const { code } = cause as { code?: unknown };
      const down =
        cause instanceof TypeError || code === 'server_error' || code === 'temporarily_unavailable';
      const text = `${down ? 'cannot get a token' : 'is not authorized'}: ${messageOf(cause)}`;
      const fault = down
        ? host.fault('connect', text, { cause, notRun: true })
        : host.fault('unauthorized', text, { cause, permanent: true });
      host.stale(fault);
      throw fault;
    }
  }
}
