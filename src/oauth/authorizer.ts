import type { AuthProvider, OAuthClientProvider } from '@modelcontextprotocol/client';
import { EMPTY, from, switchMap, type Observable } from 'rxjs';
import type { BeginRequest, SignInPage } from '../model/signIn.js';
import type { AuthSetup, SessionAuth, SignInSteps } from '../transports/http/auth.js';
import type { LinkHost } from '../transports/link.js';
import type { Credentials } from './credentials.js';
import { toFault } from './errors.js';
import { Runner } from './runner.js';
import { SdkProvider } from './sdkProvider.js';
import { SessionTokens } from './sessionTokens.js';
import { storedOAuth } from './storedOAuth.js';

/** A provider that only gives a token. What it does about a refusal is its own business, so closing does not wait for it. */
function tokenProvider(provider: AuthProvider, runner: Runner): Credentials {
  const { serverUrl } = runner.setup;
  const renew: Credentials['renew'] = async ({ response, usedToken }, host) => {
    if ((await provider.token()) !== usedToken) return;
    await runner.run(host, 0, async (fetchFn) =>
      provider.onUnauthorized?.({ response, serverUrl, fetchFn }),
    );
  };
  return {
    token: async () => ({ value: await provider.token() }),
    renew: provider.onUnauthorized && renew,
  };
}

async function credentialsOf(
  provider: OAuthClientProvider | AuthProvider,
  runner: Runner,
): Promise<Credentials> {
  const stored = storedOAuth(provider);
  if (stored) return stored.credentials(runner);
  return 'tokens' in provider ? new SdkProvider(provider, runner) : tokenProvider(provider, runner);
}

/** Puts one connection's `authProvider` to work. It outlives sessions, as a sign-in does. */
export class Authorizer implements SignInSteps {
  readonly #credentials: Promise<Credentials>;
  readonly #runner: Runner;

  constructor(provider: OAuthClientProvider | AuthProvider, setup: AuthSetup) {
    this.#runner = new Runner(setup);
    this.#credentials = credentialsOf(provider, this.#runner);
    this.#credentials.catch(() => undefined);
  }

  forSession(host: LinkHost): SessionAuth {
    return new SessionTokens(this.#credentials, host, this.#runner.closing);
  }

  mayProceed(): Promise<boolean> {
    return this.#credentials.then((each) => each.mayProceed?.() ?? false).catch(() => false);
  }

  get signInId$(): Observable<string | undefined> {
    return from(this.#credentials).pipe(switchMap((each) => each.signIns?.() ?? EMPTY));
  }

  begin(request: BeginRequest, host: LinkHost): Promise<SignInPage | undefined> {
    return this.#step(host, (credentials) => {
      const text = 'needs oauth() as its authProvider to begin a sign-in.';
      if (!credentials.begin) throw host.fault('config', text);
      return credentials.begin(request, host);
    });
  }

  finish(callback: URLSearchParams | string, host: LinkHost): Promise<void> {
    return this.#step(host, (credentials) => {
      if (!credentials.finish) throw new Error('its authProvider does not run OAuth');
      return credentials.finish(callback, host);
    });
  }

  signOut(host: LinkHost): Promise<boolean> {
    return this.#step(host, (credentials) => {
      const text = 'cannot sign out, because its authProvider is not from oauth().';
      if (!credentials.signOut) throw host.fault('config', text);
      return credentials.signOut(host);
    });
  }

  /** Runs a step that the application asked for. Its failure leaves the session alone. */
  #step<T>(host: LinkHost, step: (credentials: Credentials) => Promise<T>): Promise<T> {
    return this.#credentials.then(step).catch((error: unknown) => {
      throw toFault(error, host, false);
    });
  }
}
