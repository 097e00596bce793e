import { McpClientError } from '../model/errors.js';
import type { Authorization, RequestAuth, SessionAuth } from '../transports/http/auth.js';
import type { HttpResponse } from '../transports/http/client.js';
import type { LinkHost } from '../transports/link.js';
import { asksForNonce, challengeOf } from './challenge.js';
import type { Challenge, Credentials, Token } from './credentials.js';
import { NoOAuth, SignInNeeded, toFault } from './errors.js';

/** For one request: another process's token, a refreshed one, and then a sign-in. */
const MAX_RENEWALS = 3;
/** For one request: before a renewal and after it. */
const MAX_NONCES = 2;

/** A sending that the server refused. */
interface Refused {
  readonly status: number;
  readonly token: Token;
}

/**
 * Whether a failed renewal ends the session. A step-up concerns only its own request, unless an
 * application's provider has sent the user away: a failed status is all that can show that.
 */
const endsSession = (error: unknown, stepUp: boolean) =>
  !(error instanceof McpClientError) &&
  (!stepUp || (error instanceof SignInNeeded && !error.authorizationUrl));

async function present(token: Token, method: string, url: URL): Promise<Authorization> {
  const { value, signInId, accountId = signInId ?? value, dpop } = token;
  if (!value) return { signInId, headers: {} };
  const proof = await dpop?.buildProof({ htm: method, htu: url, accessToken: value });
  const headers = { authorization: `${proof ? 'DPoP' : 'Bearer'} ${value}` };
  return { value, signInId, accountId, headers: proof ? { ...headers, dpop: proof } : headers };
}

/** The tokens of one session. All are of one sign-in: a request that would need another's is not sent. */
export class SessionTokens implements SessionAuth {
  /** Set by the first request that has a sign-in, or that succeeds without one. */
  #account: { readonly signInId: string | undefined } | undefined;
  /** The renewals under way, by what was refused, so that requests with the same need share one. */
  readonly #renewals = new Map<string, Promise<void>>();
  /**
   * Renewals run one after the other. Once one has ended the session, this stays rejected, because
   * a second flow would overwrite the PKCE verifier in an application's own provider.
   */
  #lastRenewal: Promise<void> = Promise.resolve();

  constructor(
    private readonly credentials: Promise<Credentials>,
    private readonly host: LinkHost,
    private readonly closing: AbortSignal,
  ) {}

  forRequest(): RequestAuth {
    let sent: { readonly token: Token; readonly url: URL } | undefined;
    const refusals: Refused[] = [];
    let nonces = 0;
    return {
      authorize: async (method, url) => {
        const token = await this.#token(sent?.token);
        sent = { token, url };
        return present(token, method, url);
      },
      note: (response) => {
        if (response.status < 300) this.#account ??= { signInId: undefined };
        const nonce = sent?.token.dpop && response.header('dpop-nonce');
        if (nonce) sent?.token.dpop?.rememberNonce(sent.url, nonce);
      },
      recover: async (refusal) => {
        const token = sent?.token ?? {};
        if (token.dpop && asksForNonce(refusal)) return ++nonces <= MAX_NONCES;
        const earlier = refusals.filter(({ status }) => status === refusal.status);
        refusals.push({ status: refusal.status, token });
        return this.#recover(refusal, token, earlier);
      },
    };
  }

  /** @param before - The token that the same request was last sent with. */
  async #token(before: Token | undefined): Promise<Token> {
    const { host } = this;
    const token = await this.credentials
      .then((credentials) => credentials.token(host))
      .catch((error: unknown) => {
        throw toFault(error, host, true);
      });
    const { value, signInId } = token;
    if (value) host.secrets.note('token', value);
    if (signInId !== undefined) this.#account ??= { signInId };
    if (!this.#account || this.#account.signInId === signInId) return token;

    const text = 'has had a sign-in or a sign-out since its session began.';
    const changed = host.fault('connect', text, { expired: true, notRun: true, signInEnded: true });
    host.stale(changed);
    // What one account has begun is not carried on by the next.
    if (before?.signInId === undefined) throw changed;
    const advice =
      'The user has to sign in, if they have not, and the request has to be made anew.';
    throw host.fault('unauthorized', `${text} ${advice}`);
  }

  async #recover(refusal: HttpResponse, used: Token, earlier: Refused[]): Promise<boolean> {
    const credentials = await this.credentials;
    const isRepeat = earlier.some(({ token }) => token.value !== used.value);
    const challenge = challengeOf(refusal, { usedToken: used.value, isRepeat });
    if (!challenge || !credentials.renew) return false;
    const { stepUp } = challenge;
    const allowed = stepUp
      ? credentials.stepsUp
        ? 1
        : 0
      : credentials.isRepeatable
        ? MAX_RENEWALS
        : 1;
    if (earlier.length >= allowed) return false;
    const { value } = await this.#token(used);
    if (value && value !== used.value && !stepUp) return true;

    try {
      await this.#renewOnce(challenge, credentials);
      // Once `close()` has resolved, the storage may be gone.
      this.closing.throwIfAborted();
      return true;
    } catch (error) {
      if (error instanceof NoOAuth) return false;
      throw toFault(error, this.host, endsSession(error, stepUp));
    }
  }

  #renewOnce(challenge: Challenge, credentials: Credentials): Promise<void> {
    const { stepUp, scope, usedToken } = challenge;
    const need = JSON.stringify([usedToken, stepUp && [scope]]);
    const running = this.#renewals.get(need);
    if (running) return running;

    const renewal = this.#lastRenewal
      .then(() => credentials.renew?.(challenge, this.host))
      .finally(() => this.#renewals.delete(need));
    this.#renewals.set(need, renewal);
    this.#lastRenewal = renewal.catch((error: unknown) => {
      if (endsSession(error, stepUp) && !credentials.isRepeatable) throw error;
    });
    this.#lastRenewal.catch(() => undefined);
    return renewal;
  }
}
