import {
  extractWWWAuthenticateParams,
  type AuthProvider,
  type FetchLike,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client';
import { McpClientError, messageOf } from '../../model/errors.js';
import type { LinkHost } from '../link.js';
import type { HttpResponse } from './client.js';
import { NoOAuth, Outage, SignInNeeded } from './credentials.js';
import type { Challenge, Credentials } from './credentials.js';
import { OAuthFlow } from './oauthFlow.js';
import { storedOAuth } from './storedOAuth.js';

type Provider = OAuthClientProvider | AuthProvider;

/** Whether a provider runs OAuth, rather than only giving a token. */
function isOAuth(provider: Provider): provider is OAuthClientProvider {
  return 'tokens' in provider;
}

async function credentialsOf(provider: Provider, serverUrl: URL): Promise<Credentials> {
  const stored = storedOAuth(provider);
  if (stored) return stored.credentials(serverUrl);
  if (isOAuth(provider)) return new OAuthFlow(provider, serverUrl);
  const renew: Credentials['renew'] = async ({ response, usedToken }, fetchFn) => {
    if ((await provider.token()) !== usedToken) return;
    await provider.onUnauthorized?.({ response, serverUrl, fetchFn });
  };
  return { token: () => provider.token(), renew: provider.onUnauthorized && renew };
}

/** Reads a 401 or a 403. Gives nothing for a 403 that no token can mend. */
function challengeOf(refusal: HttpResponse, usedToken: string | undefined): Challenge | undefined {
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
  return { stepUp, scope, resourceMetadataUrl, usedToken, response: withHeader(header) };
}

/**
 * Whether a failed renewal ends the session. A step-up concerns only its own request, unless an
 * application's provider has sent the user away: a failed status is all that can show that.
 */
const endsSession = (error: unknown, stepUp = false) =>
  !(error instanceof McpClientError) &&
  (!stepUp || (error instanceof SignInNeeded && !error.authorizationUrl));

/** The fault for what {@link Credentials} threw. If it ends the session, the host is told. */
function toFault(cause: unknown, host: LinkHost, ends: boolean): McpClientError {
  if (cause instanceof McpClientError) return cause;
  // A provider's own `fetch` fails with a TypeError.
  const down = cause instanceof Outage || cause instanceof TypeError;
  const text = `${down ? 'cannot get a token' : 'is not authorized'}: ${messageOf(cause)}`;
  const authorizationUrl = cause instanceof SignInNeeded ? cause.authorizationUrl : undefined;
  const fault = down
    ? host.fault('connect', text, { cause, notRun: ends })
    : host.fault('unauthorized', text, { cause, permanent: true, authorizationUrl });
  if (ends) host.stale(fault);
  return fault;
}

/** Gets one connection's tokens from its `authProvider`. It outlives sessions, as a sign-in does. */
export class Authorizer {
  /** The sign-in that the latest token is from, where that is known. */
  signInId: string | undefined;
  readonly #credentials: Promise<Credentials>;
  /** The renewals under way, by what was refused, so that requests with the same need share one. */
  #renewals = new Map<string, Promise<void>>();
  /**
   * Renewals run one after the other. Once one has ended the session, this stays rejected, because
   * a second flow would overwrite the PKCE verifier in an application's own provider.
   */
  #lastRenewal: Promise<void> = Promise.resolve();

  constructor(
    readonly provider: Provider,
    serverUrl: URL,
  ) {
    this.#credentials = credentialsOf(provider, serverUrl);
    this.#credentials.catch(() => undefined);
  }

  /** Lets a new session start a new flow. */
  reset(): void {
    this.#renewals = new Map();
    this.#lastRenewal = Promise.resolve();
  }

  /** The bearer token of the moment. */
  async token(host: LinkHost): Promise<string | undefined> {
    try {
      const credentials = await this.#credentials;
      const token = await credentials.token(host);
      this.signInId = credentials.signInId;
      if (token) host.secrets.note('token', token);
      return token;
    } catch (error) {
      throw toFault(error, host, true);
    }
  }

  /** Answers a 401, or a 403 that asks for more scope. Resolves to whether the request is worth repeating. */
  async recover(
    refusal: HttpResponse,
    usedToken: string | undefined,
    fetchFn: FetchLike,
    host: LinkHost,
  ): Promise<boolean> {
    const challenge = challengeOf(refusal, usedToken);
    const credentials = await this.#credentials;
    const renew = credentials.renew?.bind(credentials);
    if (!challenge || !renew || (challenge.stepUp && !isOAuth(this.provider))) return false;
    const token = await this.token(host);
    if (token && token !== usedToken && !challenge.stepUp) return true;

    try {
      await this.#renewOnce(challenge, () => renew(challenge, fetchFn, host));
      return true;
    } catch (error) {
      if (error instanceof NoOAuth) return false;
      throw toFault(error, host, endsSession(error, challenge.stepUp));
    }
  }

  /** Whether a connection that waits for a sign-in should try again. It asks only the storage, and never rejects. */
  mayProceed(): Promise<boolean> {
    return this.#credentials.then((each) => each.mayProceed?.() ?? false).catch(() => false);
  }

  /** Exchanges the code of an interactive flow for tokens. A bad callback leaves the session alone. */
  async finish(
    callback: URLSearchParams | string,
    fetchFn: FetchLike,
    host: LinkHost,
  ): Promise<void> {
    try {
      const credentials = await this.#credentials;
      if (!credentials.finish) throw new Error('its authProvider does not run OAuth');
      await credentials.finish(callback, fetchFn, host);
    } catch (error) {
      throw toFault(error, host, false);
    }
  }

  /** Forgets the tokens and the open sign-ins of `oauth()`, and revokes the tokens. */
  async signOut(fetchFn: FetchLike, host: LinkHost): Promise<void> {
    try {
      const credentials = await this.#credentials;
      const text = 'cannot sign out, because its authProvider is not from oauth().';
      if (!credentials.signOut) throw host.fault('config', text);
      await credentials.signOut(fetchFn, host);
    } catch (error) {
      throw toFault(error, host, false);
    }
  }

  #renewOnce({ stepUp, scope, usedToken }: Challenge, renew: () => Promise<void>): Promise<void> {
    const renewals = this.#renewals;
    const need = JSON.stringify([usedToken, stepUp && [scope]]);
    const running = renewals.get(need);
    if (running) return running;

    const renewal = this.#lastRenewal.then(renew).finally(() => renewals.delete(need));
    renewals.set(need, renewal);
    this.#lastRenewal = renewal.catch((error: unknown) => {
      if (endsSession(error, stepUp) && !storedOAuth(this.provider)) throw error;
    });
    this.#lastRenewal.catch(() => undefined);
    return renewal;
  }
}
