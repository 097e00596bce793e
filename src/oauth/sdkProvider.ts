import {
  auth,
  computeScopeUnion,
  isStrictScopeSuperset,
  OAuthError,
  type FetchLike,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client';
import type { Token } from '../transports/http/auth.js';
import type { LinkHost } from '../transports/link.js';
import { SignInNeeded, type Challenge, type Credentials } from './credentials.js';
import { OAuthRequests } from './requests.js';

type FlowOptions = Omit<Parameters<typeof auth>[1], 'serverUrl'>;

/** The provider with some members replaced. The rest still run on the provider itself. */
function overriding(
  provider: OAuthClientProvider,
  overrides: Partial<OAuthClientProvider>,
): OAuthClientProvider {
  return new Proxy(provider, {
    get(target, key) {
      const value: unknown = Reflect.get(overrides, key) ?? Reflect.get(target, key);
      return typeof value === 'function' ? (value.bind(target) as unknown) : value;
    },
  });
}

const isScopeRefusal = (error: unknown) =>
  error instanceof OAuthError && error.code === 'invalid_scope';

/** Runs the SDK's OAuth flow on an application's own provider, which stores the tokens. */
export class SdkProvider implements Credentials {
  #resourceMetadataUrl: URL | undefined;
  /** The scope of the last flow that ended in tokens. One that was refused is not asked for again. */
  #scope: string | undefined;
  /** The scope of the sign-in that the user was last sent to. */
  #scopeOfSignIn: string | undefined;

  constructor(
    private readonly provider: OAuthClientProvider,
    private readonly serverUrl: URL,
  ) {}

  async token(): Promise<Token> {
    return { value: (await this.provider.tokens())?.access_token };
  }

  async renew(challenge: Challenge, fetchFn: FetchLike, host: LinkHost): Promise<void> {
    const { stepUp, usedToken } = challenge;
    const tokens = await this.provider.tokens();
    const lacksScope =
      stepUp && isStrictScopeSuperset(challenge.scope, tokens?.scope ?? this.#scope);
    if (tokens && tokens.access_token !== usedToken && !lacksScope) return;

    this.#resourceMetadataUrl = challenge.resourceMetadataUrl ?? this.#resourceMetadataUrl;
    const scope = computeScopeUnion(this.#scope, stepUp ? tokens?.scope : '', challenge.scope);
    // A refresh cannot widen a token's scope.
    const forceReauthorization = stepUp && isStrictScopeSuperset(scope, tokens?.scope);
    try {
      await this.#run({ scope, forceReauthorization }, fetchFn, host);
    } catch (error) {
      if (stepUp || scope === challenge.scope || !isScopeRefusal(error)) throw error;
      // A scope that was once granted has been taken away.
      await this.#run({ scope: challenge.scope }, fetchFn, host);
    }
  }

  async finish(
    callback: URLSearchParams | string,
    fetchFn: FetchLike,
    host: LinkHost,
  ): Promise<void> {
    const query = typeof callback === 'string' ? new URLSearchParams({ code: callback }) : callback;
    const authorizationCode = query.get('code');
    // The rest of a callback is not quoted: without a code, nothing vouches for where it came from.
    if (!authorizationCode) throw new Error('the callback holds no code; was access denied?');
    const iss = query.get('iss') ?? undefined;
    await this.#run({ authorizationCode, iss, scope: this.#scopeOfSignIn }, fetchFn, host);
  }

  async #run(options: FlowOptions, send: FetchLike, host: LinkHost): Promise<void> {
    const { provider, serverUrl } = this;
    const requests = new OAuthRequests(send, host);
    const watched = overriding(provider, {
      sdkLogger: provider.sdkLogger ?? { warn: (message: unknown) => host.warn(String(message)) },
      // After a failed refresh the SDK turns to the user, who should not be asked because of an outage.
      saveCodeVerifier: (verifier) => {
        requests.throwIfFailed();
        return provider.saveCodeVerifier(verifier);
      },
      // A refusal of more scope says nothing against the credentials that work.
      invalidateCredentials: options.forceReauthorization ? () => undefined : undefined,
    });

    host.secrets.note('secret', (await provider.clientInformation())?.client_secret ?? '');
    const outcome = await auth(watched, {
      ...options,
      serverUrl,
      resourceMetadataUrl: this.#resourceMetadataUrl,
      fetchFn: requests.fetchFn,
    }).catch(requests.rethrow);
    if (outcome !== 'AUTHORIZED') {
      this.#scopeOfSignIn = options.scope;
      throw new SignInNeeded();
    }
    this.#scope = options.scope;
  }
}
