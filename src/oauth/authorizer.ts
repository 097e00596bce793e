import {
  extractWWWAuthenticateParams,
  type AuthProvider,
  type FetchLike,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client';
import { McpClientError, messageOf } from '../model/errors.js';
import type { LinkHost } from '../transports/link.js';
import type { BeginRequest, SignInPage, SignInTarget } from '../model/signIn.js';
import type { AuthSetup, RequestAuth, SignInSteps, Token } from '../transports/http/auth.js';
import type { HttpClient, HttpResponse } from '../transports/http/client.js';
import { NoOAuth, Outage, SignInNeeded } from './credentials.js';
import type { Challenge, Credentials } from './credentials.js';
import { dpopClient } from './dpopClient.js';
import { SdkProvider } from './sdkProvider.js';
import { storedOAuth } from './storedOAuth.js';

type Provider = OAuthClientProvider | AuthProvider;

/** Whether a provider runs OAuth, rather than only giving a token. */
function isOAuth(provider: Provider): provider is OAuthClientProvider {
  return 'tokens' in provider;
}

async function credentialsOf(provider: Provider, target: SignInTarget): Promise<Credentials> {
  const { serverUrl } = target;
  const stored = storedOAuth(provider);
  if (stored) return stored.credentials(target);
  if (isOAuth(provider)) return new SdkProvider(provider, serverUrl);
  const renew: Credentials['renew'] = async ({ response, usedToken }, fetchFn) => {
    if ((await provider.token()) !== usedToken) return;
    await provider.onUnauthorized?.({ response, serverUrl, fetchFn });
  };
  return {
    token: async () => ({ value: await provider.token() }),
    renew: provider.onUnauthorized && renew,
  };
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
export class Authorizer implements RequestAuth, SignInSteps {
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
    private readonly setup: AuthSetup,
  ) {
    this.#credentials = credentialsOf(provider, setup);
    this.#credentials.catch(() => undefined);
  }

  /** Lets a new session start a new flow. */
  reset(): void {
    this.#renewals = new Map();
    this.#lastRenewal = Promise.resolve();
  }

  async token(host: LinkHost): Promise<Token> {
    try {
      const credentials = await this.#credentials;
      const token = await credentials.token(host);
      if (token.value) host.secrets.note('token', token.value);
      return token;
    } catch (error) {
      throw toFault(error, host, true);
    }
  }

  async recover(
    refusal: HttpResponse,
    { value: usedToken }: Token,
    host: LinkHost,
  ): Promise<boolean> {
    const challenge = challengeOf(refusal, usedToken);
    const credentials = await this.#credentials;
    const renew = credentials.renew?.bind(credentials);
    if (!challenge || !renew || (challenge.stepUp && !isOAuth(this.provider))) return false;
    const { value: token } = await this.token(host);
    if (token && token !== usedToken && !challenge.stepUp) return true;

    try {
      await this.#renewOnce(challenge, () =>
        this.#withFetch(host, (fetchFn) => renew(challenge, fetchFn, host)),
      );
      return true;
    } catch (error) {
      if (error instanceof NoOAuth) return false;
      throw toFault(error, host, endsSession(error, challenge.stepUp));
    }
  }

  mayProceed(): Promise<boolean> {
    return this.#credentials.then((each) => each.mayProceed?.() ?? false).catch(() => false);
  }

  begin(request: BeginRequest, host: LinkHost): Promise<SignInPage | undefined> {
    return this.#step(host, async (credentials, fetchFn) => {
      if (!credentials.begin)
        throw host.fault('config', 'needs oauth() as its authProvider to begin a sign-in.');
      const begun = await credentials.begin(request, fetchFn, host);
      if (!begun) return undefined;
      const { authorizationUrl, state, expiresAt } = begun;
      return { authorizationUrl, state, expiresAt };
    });
  }

  finish(callback: URLSearchParams | string, host: LinkHost): Promise<void> {
    return this.#step(host, (credentials, fetchFn) => {
      if (!credentials.finish) throw new Error('its authProvider does not run OAuth');
      return credentials.finish(callback, fetchFn, host);
    });
  }

  signOut(host: LinkHost): Promise<boolean> {
    return this.#step(host, (credentials, fetchFn) => {
      const text = 'cannot sign out, because its authProvider is not from oauth().';
      if (!credentials.signOut) throw host.fault('config', text);
      return credentials.signOut(fetchFn, host);
    });
  }

  /** A client whose requests carry the DPoP proofs of an application's own provider, if that makes any. */
  withProofs(client: HttpClient): HttpClient {
    const { provider } = this;
    return isOAuth(provider) && provider.dpop ? dpopClient(client, provider) : client;
  }

  /** Runs a step that the application asked for. Its failure leaves the session alone. */
  async #step<T>(
    host: LinkHost,
    step: (credentials: Credentials, fetchFn: FetchLike) => Promise<T>,
  ): Promise<T> {
    try {
      const credentials = await this.#credentials;
      return await this.#withFetch(host, (fetchFn) => step(credentials, fetchFn));
    } catch (error) {
      throw toFault(error, host, false);
    }
  }

  /** OAuth has an HTTP client of its own, so that the end of a session cuts no token request short. */
  async #withFetch<T>(host: LinkHost, work: (fetchFn: FetchLike) => Promise<T>): Promise<T> {
    const client = await this.setup.httpClient(host);
    return work(client.fetch).finally(() => client.close());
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
