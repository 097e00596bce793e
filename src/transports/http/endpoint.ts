import { lastValueFrom, Observable, takeUntil, type Subscription } from 'rxjs';
import { McpClientError } from '../../model/errors.js';
import { Fault } from '../../model/fault.js';
import { after } from '../../rx/time.js';
import type { HeaderSource } from '../address.js';
import type { LinkHost, SendExtras } from '../link.js';
import type { SessionAuth } from './auth.js';
import { skim, Withheld, type HttpClient, type HttpRequest, type HttpResponse } from './client.js';
import type { Cookies } from './cookies.js';
import type { OwnHeaders } from './credential.js';
import { headersFor, shownUrl } from './headers.js';
import { networkFault, refusalFault } from './httpFaults.js';
import { backoffMs } from '../../rx/backoff.js';

const MAX_REDIRECTS = 5;
const MIN_RETRY_MS = 100;
const MAX_RETRY_MS = 30_000;

/** Waits, or rejects when the scope ends. */
export async function pause(ms: number, scope: Subscription): Promise<void> {
  const ended$ = new Observable<void>((subscriber) => {
    const end = () => subscriber.next();
    scope.add(end);
    return () => scope.remove(end);
  });
  await lastValueFrom(after(ms).pipe(takeUntil(ended$)));
}

/** `Retry-After` is a number of seconds or a date. Without it each wait doubles, and in the end so does one that is too short. */
function retryDelay(response: HttpResponse, refusals: number): number {
  const value = response.header('retry-after') ?? '';
  const asked = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  const least = backoffMs(Math.max(1, refusals - 2), MIN_RETRY_MS, MAX_RETRY_MS);
  return Math.max(least, Number.isNaN(asked) ? backoffMs(refusals + 1, 500, MAX_RETRY_MS) : asked);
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
  readonly authorizer: SessionAuth | undefined;
  readonly cookies: Cookies | undefined;
}

/** What Streamable HTTP and SSE share: headers, credentials, cookies, redirects, 429s, and what each failure means. */
export class Endpoint {
  /** The connection's own headers, once they are known to be the same for each request. */
  #fixed: OwnHeaders | undefined;

  constructor(
    readonly remote: Remote,
    readonly client: HttpClient,
    readonly host: LinkHost,
  ) {}

  /** Sends a request, and again after each refusal that can be cured. Rejects with a `Fault`. */
  async send(request: HttpRequest, extras: SendExtras = {}): Promise<HttpResponse> {
    const { remote, client, host } = this;
    const { authorizer, cookies } = remote;
    const { method, body, scope } = request;
    const { onWaiting, confirm } = extras;
    const auth = authorizer?.forRequest();
    const visited: string[] = [];
    let { url } = request;
    for (let tries = 0, refusals = 0; ; tries++) {
      onWaiting?.(false);
      const own = this.#fixed ?? (remote.headers && (await this.#ownHeaders(scope, extras)));
      const token = auth && (await auth.authorize(method, url));
      if (token) host.signedIn(token.signInId);
      if (tries > 0 || authorizer || own !== this.#fixed) confirm?.();
      const headers = { ...own, ...request.headers, ...token?.headers };
      if (token?.value) host.secrets.note('token', token.value, extras.caller?.life ?? scope);
      const sender = { own, token, credential: host.user?.credential };
      const cookie = cookies?.headerFor(url, sender);
      if (cookie) headers.cookie = cookie;

      let response: HttpResponse;
      try {
        onWaiting?.(true);
        response = await client.send({ url, method, headers, body, scope, confirm });
      } catch (cause) {
        if (cause instanceof Withheld) throw cause.cause;
        throw this.#noResponse(cause, !scope.closed && !extras.isOptional);
      }
      const setCookies = cookies && response.setCookies();
      if (setCookies?.length) await cookies?.take(setCookies, url, sender, host.secrets);
      auth?.note(response);
      const { status } = response;
      if (status < 300) return response;
      host.alive();
      onWaiting?.(false);

      const mayFollow = status < 400 && visited.push(url.href) <= MAX_REDIRECTS;
      const redirect = mayFollow && safeRedirect(response, url, method);
      // A session is not worth a sign-in or a wait just to end it.
      const mayRecover = method !== 'DELETE';
      // Only a new cookie can make the same URL answer differently.
      if (redirect && (setCookies?.length || !visited.includes(redirect.href))) url = redirect;
      else if (mayRecover && auth && (status === 401 || status === 403)) {
        const recovery = auth.recover(response);
        recovery.catch(() => skim(response));
        if (!(await recovery)) return response;
      } else if (!mayRecover || status !== 429) return response;
      void skim(response);
      if (status !== 429) continue;
      host.warn('The server is limiting requests (HTTP 429); they are sent again when it allows.');
      await pause(retryDelay(response, refusals++), scope);
    }
  }

  /** The fault for a response that is not a success. */
  refusal(response: HttpResponse, body: string): Fault {
    const { headers, authorizer, url } = this.remote;
    const hadCredentials = (headers ?? authorizer ?? url.search) !== '';
    return refusalFault(this.host, this.where, response, body, hadCredentials);
  }

  /** The server as an error names it. */
  get where(): string {
    const { url } = this.remote;
    const proxy = this.client.proxyFor?.(url);
    return proxy ? `${shownUrl(url)} through the proxy ${proxy}` : shownUrl(url);
  }

  async #ownHeaders(scope: Subscription, { caller }: SendExtras): Promise<OwnHeaders> {
    const { remote, host } = this;
    const own = await (host.user?.headers(caller, scope) ??
      headersFor(remote.headers, undefined, host, scope));
    if (remote.authorizer && own.authorization !== undefined) {
      const text = 'has both an Authorization header and an authProvider. Keep one.';
      throw host.fault('config', text, { permanent: true });
    }
    if (typeof remote.headers !== 'function') this.#fixed = own;
    return own;
  }

  #noResponse(cause: unknown, counts: boolean): McpClientError {
    const fault =
      cause instanceof McpClientError ? cause : networkFault(this.host, this.where, cause);
    const { notRun, permanent } = Fault.traitsOf(fault);
    if (fault instanceof Fault && (notRun ?? permanent) && counts) this.host.stale(fault);
    return fault;
  }
}
