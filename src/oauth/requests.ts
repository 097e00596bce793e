import type { FetchLike } from '@modelcontextprotocol/client';
import { McpClientError } from '../model/errors.js';
import type { LinkHost } from '../transports/link.js';
import { Outage } from './credentials.js';

const TIMEOUT_MS = 30_000;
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

/** An error's description may quote the request. */
function noteSecrets(init: RequestInit | undefined, host: LinkHost): void {
  const form = new URLSearchParams(init?.body instanceof URLSearchParams ? init.body : '');
  for (const field of SECRET_FIELDS) host.secrets.note('secret', form.get(field) ?? '');
  host.secrets.note('secret', new Headers(init?.headers).get('authorization') ?? '');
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

  constructor(
    private readonly send: FetchLike,
    private readonly host: LinkHost,
  ) {}

  /** For the SDK's OAuth functions. */
  readonly fetchFn: FetchLike = async (url, init) => {
    if (this.#stopped) throw this.#stopped;
    noteSecrets(init, this.host);
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(new Error('it took over 30 s')), TIMEOUT_MS);
    try {
      const response = await this.send(url, { ...init, signal: timeout.signal });
      const body = await readBody(response);
      const status = this.#judge(response.status, body, url, init?.method === undefined);
      // The SDK reads an error's body only from the global `Response`, which undici's is not.
      return new Response(body || null, { status, headers: [...response.headers] });
    } catch (cause) {
      if (cause instanceof McpClientError) this.#stopped = cause;
      else this.#noteOutage(url, cause instanceof Error ? cause.message : 'no answer', cause);
      throw cause;
    } finally {
      clearTimeout(timer);
    }
  };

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

  /** Notes whether the server is up, and gives the status that the SDK is to see. */
  #judge(status: number, body: string, url: string | URL, isDiscovery: boolean): number {
    if (status >= 500 || status === 429 || status === 408 || TEMPORARY_ERROR.test(body)) {
      this.#noteOutage(url, `HTTP ${status}`);
      // Each well-known URL must be tried in turn, and of the 5xx the SDK goes on only after a 502.
      return isDiscovery ? 502 : status;
    }
    // A browser shows a redirect that it did not follow as status 0.
    if (status === 0 || status >= 300) return status || 400;
    // A web app may answer every unknown path with its page.
    if (isDiscovery && !JSON_OBJECT.test(body)) return 404;
    this.#outage = undefined;
    return status;
  }

  #noteOutage(url: string | URL, why: string, cause?: unknown): void {
    const text = `its authorization server is not answering at ${new URL(url).origin} (${why}).`;
    this.#outage = new Outage(text, { cause });
  }
}
