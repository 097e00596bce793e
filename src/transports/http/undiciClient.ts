import type { FetchLike } from '@modelcontextprotocol/client';
import { StringDecoder } from 'node:string_decoder';
import { getProxyForUrl } from 'proxy-from-env';
import type { Subscription } from 'rxjs';
import type { Dispatcher, RequestInit } from 'undici';
// The package's root takes four times as long to load, and installs a global dispatcher.
import Agent from 'undici/lib/dispatcher/agent.js';
import { memoize } from '../../core/memoize.js';
import { NotSent, type HttpClient, type HttpResponse } from './client.js';

/** Deadlines belong to the connection, and a standing stream may be silent for hours. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

const partsOf = memoize((url: URL) => ({ origin: url.origin, path: url.pathname + url.search }));

/** One request, from undici's callbacks to a response. It builds no stream and no header map. */
class Exchange implements Dispatcher.DispatchHandlers, HttpResponse {
  status = 0;
  #rawHeaders: readonly (Buffer | string)[] = [];
  #abort: ((reason: Error) => void) | undefined;
  /** Until `read` is called, chunks wait here. */
  readonly #early: Buffer[] = [];
  #onChunk = (chunk: Buffer): unknown => this.#early.push(chunk);
  #onEnd: ((error?: Error) => void) | undefined;
  #end: { error?: Error } | undefined;

  constructor(
    private readonly scope: Subscription,
    private readonly resolve: (response: HttpResponse) => void,
    private readonly reject: (error: Error) => void,
  ) {
    // eslint-disable-next-line rxjs-x/no-unbound-methods -- It is an arrow function.
    scope.add(this.#cancel);
  }

  readonly #cancel = () => {
    if (!this.#end) this.#abort?.(new Error('The request was abandoned'));
  };

  /** Called when a socket is ready, just before the request is written. */
  onConnect(abort: (reason: Error) => void): void {
    this.#abort = abort;
    if (this.scope.closed) this.#cancel();
  }

  onHeaders(status: number, rawHeaders: Buffer[] | string[] | null): boolean {
    if (status < 200) return true;
    this.status = status;
    this.#rawHeaders = rawHeaders ?? [];
    this.resolve(this);
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#onChunk(chunk);
    return true;
  }

  onComplete(): void {
    this.#finish();
  }

  onError(error: Error): void {
    if (this.status === 0) this.reject(this.#abort ? error : new NotSent(error));
    this.#finish(error);
  }

  get complete(): boolean {
    return this.#end !== undefined;
  }

  header(name: string): string | undefined {
    const raw = this.#rawHeaders;
    let value: string | undefined;
    for (let index = 0; index < raw.length; index += 2) {
      const key = raw[index];
      if (key?.length !== name.length || key.toString().toLowerCase() !== name) continue;
      value = `${value === undefined ? '' : `${value}, `}${raw[index + 1]?.toString()}`;
    }
    return value;
  }

  read(onText: (text: string, bytes: number) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const decoder = new StringDecoder();
      this.#onChunk = (chunk) => {
        try {
          onText(decoder.write(chunk), chunk.length);
        } catch (error) {
          this.#onChunk = () => undefined;
          this.#onEnd?.(error as Error);
          this.#cancel();
        }
      };
      this.#onEnd = (error) => (error ? reject(error) : resolve());
      for (const chunk of this.#early.splice(0)) this.#onChunk(chunk);
      if (this.#end) this.#onEnd(this.#end.error);
    });
  }

  #finish(error?: Error): void {
    this.#end = { error };
    this.scope.remove(this.#cancel);
    this.#onEnd?.(error);
  }
}

/** Pooled HTTP on Node, through the proxy that the environment names for each origin. */
export function undiciClient(): HttpClient {
  const routes = new Map<string, Dispatcher>();
  const addRoute = async (origin: string) => {
    const uri = getProxyForUrl(origin);
    const ProxyAgent = uri ? (await import('undici')).ProxyAgent : undefined;
    // Plain HTTP is forwarded, as curl does it, since many proxies tunnel only to port 443.
    const route =
      routes.get(origin) ??
      (ProxyAgent
        ? new ProxyAgent({ uri, proxyTunnel: false, ...NO_TIMEOUTS })
        : new Agent(NO_TIMEOUTS));
    routes.set(origin, route);
    return route;
  };

  const send: HttpClient['send'] = (request) => {
    const { url, method, headers, body, scope } = request;
    const { origin, path } = partsOf(url);
    const route = routes.get(origin);
    if (!route) return addRoute(origin).then(() => send(request));
    // With `idempotent`, undici would send a GET or DELETE again by itself after a broken socket.
    const options = {
      origin,
      path,
      method,
      headers,
      body,
      idempotent: false,
    };
    return new Promise(
      (resolve, reject) => void route.dispatch(options, new Exchange(scope, resolve, reject)),
    );
  };

  return {
    send,
    fetch: (async (url: string | URL, init?: RequestInit) => {
      // undici's `fetch` knows its own `Headers` class only, but takes any list of pairs.
      const headers = [...new Headers(init?.headers as HeadersInit)];
      const { fetch } = await import('undici');
      return fetch(url, { ...init, headers, dispatcher: await addRoute(new URL(url).origin) });
    }) as unknown as FetchLike,
    async close() {
      await Promise.allSettled([...routes.values()].map((route) => route.destroy()));
    },
  };
}
