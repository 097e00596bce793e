import type { FetchLike } from '@modelcontextprotocol/client';
import { McpClientError } from '../model/errors.js';
import type { AuthSetup } from '../transports/http/auth.js';
import type { LinkHost } from '../transports/link.js';
import { Outage } from './errors.js';
import { mayBeSentTo } from './privateAddresses.js';
import { isRefusal, tidyTokens } from './tokenResponse.js';

const TIMEOUT_MS = 30_000;
/** Longer, because the answer may hold the only token that still works. */
const REFRESH_TIMEOUT_MS = 120_000;
const MAX_BODY_BYTES = 2 ** 20;
const SECRET_FIELDS = [
  'client_secret',
  'client_assertion',
  'assertion',
  'code',
  'code_verifier',
  'refresh_token',
  'token',
];
const TEMPORARY_ERROR = /"error"\s*:\s*"temporarily_unavailable"/;
const JSON_OBJECT = /^\s*\{/;

/** Where the requests of one OAuth flow are made. */
export interface RequestContext {
  readonly send: FetchLike;
  readonly host: LinkHost;
  readonly setup: AuthSetup;
  readonly expectedIssuer: string | undefined;
  /** Ends the flow. A refresh that has begun is still finished. */
  readonly signal?: AbortSignal;
}

/** What the SDK is to see of a response. */
interface Answer {
  readonly status: number;
  readonly body: string;
}

async function readBody({ body }: Response): Promise<string> {
  let bytes = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      if ((bytes += chunk.length) > MAX_BODY_BYTES) throw new RangeError('it sent over 1 MiB');
      output.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(limit)).text();
}

/**
 * The requests of one OAuth flow. The SDK takes a failed request for a refusal or a missing
 * document, and goes on to a guess or to the user. This remembers what really happened.
 */
export class OAuthRequests {
  /** A request that the connection's own rules stopped. */
  #stopped: McpClientError | undefined;
  /** The last failure, unless a later request has succeeded. */
  #outage: Outage | undefined;

  constructor(readonly context: RequestContext) {}

  /** For the SDK's OAuth functions. */
  readonly fetchFn: FetchLike = async (url, init) => {
    if (this.#stopped) throw this.#stopped;
    const form = new URLSearchParams(init?.body instanceof URLSearchParams ? init.body : '');
    this.#noteSecrets(form, init);
    const grantType = form.get('grant_type');
    try {
      await this.checkAddress(new URL(url));
      const { headers, ...sent } = await this.#send(url, init, grantType === 'refresh_token');
      const { status, body } =
        this.#asOutage(url, sent, init?.method === undefined) ??
        this.#asAnswer(url, sent, init?.method === undefined, grantType);
      // The SDK reads an error's body only from the global `Response`, which undici's is not.
      return new Response(body || null, { status, headers });
    } catch (cause) {
      if (cause instanceof McpClientError) this.#stopped = cause;
      else this.#noteOutage(url, cause instanceof Error ? cause.message : 'no answer', cause);
      throw cause;
    }
  };

  /** Throws unless the MCP server may have a request, or the user's browser, sent there. */
  async checkAddress(url: URL): Promise<void> {
    const { setup, expectedIssuer, host } = this.context;
    if (await mayBeSentTo(url, setup, expectedIssuer)) return;
    const text = `is a public server, and names ${url.origin} for OAuth, which is private or not on HTTPS. If that is right, give it as expectedIssuer, or admit it with allowAddress.`;
    throw host.fault('denied', text, { permanent: true });
  }

  /** Throws if the flow got where it is only because a request failed. */
  throwIfFailed(): void {
    const failure = this.#stopped ?? this.#outage;
    if (failure) throw failure;
  }

  /** For `catch`: throws the failure of a request in place of the error that it led to. */
  readonly rethrow = (error: unknown): never => {
    this.throwIfFailed();
    throw error;
  };

  async #send(url: string | URL, init: RequestInit | undefined, isRefresh: boolean) {
    const { send, signal } = this.context;
    signal?.throwIfAborted();
    const limitMs = isRefresh ? REFRESH_TIMEOUT_MS : TIMEOUT_MS;
    const stop = new AbortController();
    const timer = setTimeout(
      () => stop.abort(new Error(`it took over ${limitMs / 1000} s`)),
      limitMs,
    );
    const onAbort = () => stop.abort(signal?.reason);
    if (!isRefresh) signal?.addEventListener('abort', onAbort);
    try {
      const response = await send(url, { ...init, signal: stop.signal });
      const { status } = response;
      return { status, headers: [...response.headers], body: await readBody(response) };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
    }
  }

  /** An error's description may quote the request. */
  #noteSecrets(form: URLSearchParams, init: RequestInit | undefined): void {
    const { secrets } = this.context.host;
    for (const field of SECRET_FIELDS) secrets.note('secret', form.get(field) ?? '');
    secrets.note('secret', new Headers(init?.headers).get('authorization') ?? '');
  }

  /** Takes in a response which says that the server is down. */
  #asOutage(url: string | URL, { status, body }: Answer, isDiscovery: boolean): Answer | undefined {
    const isDown = status >= 500 || status === 429 || status === 408 || TEMPORARY_ERROR.test(body);
    if (!isDown) return undefined;
    this.#noteOutage(url, `HTTP ${status}`);
    // Each well-known URL must be tried in turn, and of the 5xx the SDK goes on only after a 502.
    return { status: isDiscovery ? 502 : status, body };
  }

  /** Takes in any other response. */
  #asAnswer(
    url: string | URL,
    sent: Answer,
    isDiscovery: boolean,
    grantType: string | null,
  ): Answer {
    const { status, body } = sent;
    const isSuccess = status >= 200 && status < 300;
    const tokens = isSuccess && grantType ? tidyTokens(body) : undefined;
    const isForUser = grantType === 'refresh_token' || grantType === 'authorization_code';
    const isRedirect = status === 307 || status === 308;
    // A maintenance page, or a firewall's, says nothing against a user's grant.
    if (isForUser && !tokens && !isRefusal(status, body)) {
      this.#noteOutage(url, `HTTP ${status}, with neither tokens nor an OAuth error`);
      return isRedirect ? sent : { status: 503, body: '' };
    }
    // A browser shows a redirect that it did not follow as status 0.
    if (!isSuccess && !isForUser) return { status: status || 400, body };
    // A web app may answer every unknown path with its page.
    if (isDiscovery && !JSON_OBJECT.test(body)) return { status: 404, body };
    this.#outage = undefined;
    return { status, body: tokens ?? body };
  }

  #noteOutage(url: string | URL, why: string, cause?: unknown): void {
    const text = `its authorization server is not answering at ${new URL(url).origin} (${why}).`;
    this.#outage = new Outage(text, { cause });
  }
}
