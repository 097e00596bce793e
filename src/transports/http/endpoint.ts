import { lastValueFrom, Observable, takeUntil, timer, type Subscription } from 'rxjs';
import { messageOf } from '../../core/errors.js';
import type { Fault, FaultDetails } from '../../core/fault.js';
import { MAX_TIMER_MS } from '../../core/time.js';
import type { ToolContext } from '../../core/tool.js';
import { excerpt } from '../../core/values.js';
import type { HeaderSource, LinkHost } from '../link.js';
import type { Authorizer } from './authorizer.js';
import { networkCode, neverSent, NotSent, skim } from './client.js';
import type { HttpClient, HttpRequest, HttpResponse } from './client.js';
import { headersFor, shownUrl } from './headers.js';

const MAX_REDIRECTS = 5;
const MIN_RETRY_MS = 100;

/** Waits, or rejects when the scope ends. */
export async function pause(ms: number, scope: Subscription): Promise<void> {
  const ended$ = new Observable<void>((subscriber) => {
    const end = () => subscriber.next();
    scope.add(end);
    return () => scope.remove(end);
  });
  await lastValueFrom(timer(Math.min(ms, MAX_TIMER_MS)).pipe(takeUntil(ended$)));
}

/** `Retry-After` is a number of seconds or a date. Without it, each wait doubles. */
function retryDelay(response: HttpResponse, refusals: number): number {
  const value = response.header('retry-after') ?? '';
  const asked = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Math.max(MIN_RETRY_MS, Number.isNaN(asked) ? 500 * 2 ** refusals : asked);
}

/** Where a redirect leads, if it keeps the method and the origin (or only upgrades it to TLS). */
function safeRedirect(response: HttpResponse, from: URL, method: string): URL | undefined {
  const keepsMethod = method === 'GET' || response.status === 307 || response.status === 308;
  const location = response.header('location');
  if (!keepsMethod || location === undefined || !URL.canParse(location, from)) return undefined;
  const to = new URL(location, from);
  const upgrade =
    to.protocol === 'https:' && to.hostname === from.hostname && !to.port && !from.port;
  return to.origin === from.origin || upgrade ? to : undefined;
}

/** How to reach a server over HTTP. */
export interface Remote {
  readonly url: URL;
  readonly headers: HeaderSource | undefined;
  readonly authorizer: Authorizer | undefined;
}

/** What Streamable HTTP and SSE share: headers, credentials, redirects, 429s, and what each failure means. */
export class Endpoint {
  constructor(
    readonly remote: Remote,
    readonly client: HttpClient,
    readonly host: LinkHost,
  ) {}

  /** Sends a request, and again after each refusal that can be cured. Rejects with a `Fault`. */
  async send(request: HttpRequest, context?: ToolContext): Promise<HttpResponse> {
    const { remote, client, host } = this;
    const { method, scope } = request;
    const recovered: number[] = [];
    let { url } = request;
    for (let redirects = 0, refusals = 0; ;) {
      const own = remote.headers && (await headersFor(remote.headers, context, host));
      const token = remote.authorizer && (await remote.authorizer.token(host));
      if (remote.authorizer && own?.authorization !== undefined) {
        throw host.fault(
          'config',
          'has both an Authorization header and an authProvider. Keep one.',
          { permanent: true },
        );
      }
      const headers = own || token ? { ...own, ...request.headers } : request.headers;
      if (token) headers.authorization = `Bearer ${token}`;

      let response: HttpResponse;
      try {
        response = await client.send({ ...request, url, headers });
      } catch (cause) {
        throw this.#networkFault(cause, scope);
      }
      const { status } = response;
      // A session is not worth a sign-in or a wait just to end it.
      if (status < 300 || method === 'DELETE') return response;

      const redirect =
        status < 400 && redirects++ < MAX_REDIRECTS && safeRedirect(response, url, method);
      if (redirect) url = redirect;
      else if (status === 429) {
        host.warn(
          'The server is limiting requests (HTTP 429); they are sent again when it allows.',
        );
        void skim(response);
        await host.excuse(pause(retryDelay(response, refusals++), scope));
        continue;
      } else if ((status === 401 || status === 403) && !recovered.includes(status)) {
        recovered.push(status);
        const recovery = remote.authorizer?.recover(response, token, client.fetch, host);
        if (!recovery || !(await host.excuse(recovery))) return response;
      } else return response;
      void skim(response);
    }
  }

  /** The fault for a response that is not a success. One that ends the session is also reported to the host. */
  refusal(response: HttpResponse, body: string, context?: ToolContext): Fault {
    const { status } = response;
    const said = excerpt(this.host.secrets.redact(body.trim()));
    const what = `got HTTP ${status} from ${shownUrl(this.remote.url)}${said && ` (${said})`}.`;
    if (status === 401 || status === 403) {
      const text = `${what} Check its credentials.`;
      // One user's credential, or one forbidden tool, says nothing about the connection.
      const personal = context !== undefined && typeof this.remote.headers === 'function';
      const details = { status, permanent: true };
      return status === 403 || personal
        ? this.host.fault('unauthorized', text, details)
        : this.#stale('unauthorized', text, details);
    }
    if (status < 400) {
      const text = `${what} A redirect is followed only within the origin, and with its method; use the final URL.`;
      return this.host.fault('connect', text, { status });
    }
    return status >= 500
      ? this.host.fault('interrupted', what, { status })
      : this.host.fault('protocol', `${what} Check the URL.`, { status });
  }

  /** Reports that the server has forgotten the session. */
  expired({ status }: HttpResponse): Fault {
    const text = `lost its session (HTTP ${status}).`;
    return this.#stale('connect', text, { status, notRun: true, expired: true });
  }

  #networkFault(error: unknown, scope: Subscription): Fault {
    const cause = error instanceof NotSent ? error.cause : error;
    const code = networkCode(cause);
    const where = `${shownUrl(this.remote.url)} (${code?.startsWith('E') ? code : messageOf(cause)})`;
    // A browser hides the reason, and so gives no code.
    const hint = code ? '' : ' Check that it is running and, for a browser, sends CORS headers.';
    return neverSent(error) && !scope.closed
      ? this.#stale('connect', `cannot reach ${where}. Check that the server is running.`, {
          cause,
          notRun: true,
        })
      : this.host.fault('interrupted', `got no answer from ${where}.${hint}`, {
          cause,
        });
  }

  #stale(code: 'connect' | 'unauthorized', text: string, details: FaultDetails): Fault {
    const fault = this.host.fault(code, text, details);
    this.host.stale(fault);
    return fault;
  }
}
