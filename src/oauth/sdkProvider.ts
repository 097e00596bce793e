import {
  auth,
  computeScopeUnion,
  isStrictScopeSuperset,
  OAuthError,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client';
import type { LinkHost } from '../transports/link.js';
import { queryOf } from './callback.js';
import type { Challenge, Credentials, Token } from './credentials.js';
import { isBound } from './dpop.js';
import { SignInNeeded } from './errors.js';
import { OAuthRequests } from './requests.js';
import { STEP_GRACE_MS, type Runner } from './runner.js';

const MAX_OPEN_SIGN_INS = 8;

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
  readonly stepsUp = true;
  /** How many sign-ins have been finished here. The provider does not tell whose its tokens are. */
  #signIns = 0;
  /** The latest token that a renewal here gave, and the first of those that it follows. */
  #renewed: { readonly token: string; readonly firstToken: string } | undefined;
  /** The `state` of each sign-in that has begun here and is still open, once one has had a state. */
  #states: string[] | undefined;
  #resourceMetadataUrl: URL | undefined;
  /** The scope of the last flow that ended in tokens. One that was refused is not asked for again. */
  #scope: string | undefined;
  /** The scope of the sign-in that the user was last sent to. */
  #scopeOfSignIn: string | undefined;

  constructor(
    private readonly provider: OAuthClientProvider,
    private readonly runner: Runner,
  ) {}

  async token(): Promise<Token> {
    const tokens = await this.provider.tokens();
    const dpop = isBound(tokens) ? await this.provider.dpop?.() : undefined;
    const value = tokens?.access_token;
    const renewed = this.#renewed;
    const accountId = renewed && renewed.token === value ? renewed.firstToken : value;
    return { value, signInId: String(this.#signIns), accountId, dpop };
  }

  async renew(challenge: Challenge, host: LinkHost): Promise<void> {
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
      await this.#run({ scope, forceReauthorization }, host);
    } catch (error) {
      if (stepUp || scope === challenge.scope || !isScopeRefusal(error)) throw error;
      // A scope that was once granted has been taken away.
      await this.#run({ scope: challenge.scope }, host);
    }
  }

  async finish(callback: URLSearchParams | string, host: LinkHost): Promise<void> {
    const isBareCode = typeof callback === 'string' && !/(?:^|[?&])(?:code|error)=/.test(callback);
    const query = isBareCode ? new URLSearchParams({ code: callback }) : queryOf(callback);
    // A bare code has no state, and a sign-in that another process began has none that is known here.
    if (!isBareCode && this.#states && !this.#states.includes(query.get('state') ?? ''))
      throw new Error('the callback does not have the state of an open sign-in.');
    const authorizationCode = query.get('code');
    // The rest of a callback is not quoted: without a code, nothing vouches for where it came from.
    if (!authorizationCode) throw new Error('the callback holds no code; was access denied?');
    const iss = query.get('iss') ?? undefined;
    await this.#run({ authorizationCode, iss, scope: this.#scopeOfSignIn }, host);
  }

  #noteSignIn(): void {
    this.#signIns++;
    this.#states &&= [];
  }

  #run(options: FlowOptions, host: LinkHost): Promise<void> {
    const { provider, runner } = this;
    return runner.run(host, STEP_GRACE_MS, async (send) => {
      const client = await provider.clientInformation();
      host.secrets.note('secret', client?.client_secret ?? '');
      const signal = options.authorizationCode ? undefined : runner.closing;
      const context = { send, host, setup: runner.setup, expectedIssuer: client?.issuer, signal };
      return this.#authorize(options, new OAuthRequests(context));
    });
  }

  async #authorize(options: FlowOptions, requests: OAuthRequests): Promise<void> {
    const { provider } = this;
    const { host, setup } = requests.context;
    const { accountId } = await this.token();
    const watched = overriding(provider, {
      sdkLogger: provider.sdkLogger ?? { warn: (message: unknown) => host.warn(String(message)) },
      // After a failed refresh the SDK turns to the user, who should not be asked because of an outage.
      saveCodeVerifier: (verifier) => {
        requests.throwIfFailed();
        return provider.saveCodeVerifier(verifier);
      },
      redirectToAuthorization: async (page) => {
        await requests.checkAddress(page);
        const state = page.searchParams.get('state');
        if (state) this.#states = [state, ...(this.#states ?? [])].slice(0, MAX_OPEN_SIGN_INS);
        return provider.redirectToAuthorization(page);
      },
      saveTokens: (tokens, context) => {
        const token = tokens.access_token;
        // First, so that no session of the last account can read these tokens.
        if (options.authorizationCode) this.#noteSignIn();
        else this.#renewed = { token, firstToken: accountId ?? token };
        return provider.saveTokens(tokens, context);
      },
      // A refusal of more scope says nothing against the credentials that work.
      invalidateCredentials: options.forceReauthorization ? () => undefined : undefined,
    });

    const outcome = await auth(watched, {
      ...options,
      serverUrl: setup.serverUrl,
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
