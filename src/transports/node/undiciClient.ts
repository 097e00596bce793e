import type { FetchLike } from '@modelcontextprotocol/client';
import type { Dispatcher, RequestInit } from 'undici';
import { McpClientError } from '../../model/errors.js';
import { memoize } from '../../data/memoize.js';
import { Pending } from '../../rx/pending.js';
import type { SocketRules } from '../address.js';
import {
  NotSent,
  Withheld,
  type HttpClient,
  type HttpRequest,
  type HttpResponse,
} from '../http/client.js';
import { GOODBYE_MS, settleWithin } from '../goodbye.js';
import type { LinkHost } from '../link.js';
import { AddressCheck } from './addressCheck.js';
import { privateAgent, sharedAgent, type AgentLease } from './agents.js';
import { appDispatcher } from './appDispatcher.js';
import { proxyOf } from './proxy.js';
import { UndiciResponse } from './undiciResponse.js';
import { USER_AGENT } from './userAgent.js';

const partsOf = memoize((url: URL) => ({ origin: url.origin, path: url.pathname + url.search }));

function dispatch(dispatcher: Dispatcher, request: HttpRequest): Promise<HttpResponse> {
  const { url, method, headers, body, scope } = request;
  const { origin, path } = partsOf(url);
  headers['user-agent'] ??= USER_AGENT;
  headers['accept-encoding'] ??= 'gzip, deflate';
  // With `idempotent`, undici would send a GET or DELETE again by itself after a broken socket.
  const options = {
    origin,
    path,
    method,
    headers,
    body,
    idempotent: false,
    headersTimeout: 0,
    bodyTimeout: 0,
  };
  return new Promise(
    (resolve, reject) =>
      void dispatcher.dispatch(options, new UndiciResponse(scope, resolve, reject)),
  );
}

function confirmed(request: HttpRequest): HttpRequest {
  try {
    request.confirm?.();
    return request;
  } catch (cause) {
    throw new Withheld('withheld', { cause });
  }
}

/**
 * Pooled HTTP on Node. With `tls` or `allowAddress` it has sockets of its own. Otherwise it uses the
 * application's dispatcher, or shared sockets through the proxy that the environment names.
 */
export function undiciClient(rules: SocketRules, host: LinkHost): HttpClient {
  const { tls, allowAddress } = rules;
  const check = allowAddress && new AddressCheck(allowAddress, host);
  const isPrivate = (tls ?? check) !== undefined;
  const leases = new Map<string, Promise<AgentLease>>();
  const agents = new Map<string, AgentLease>();
  const proxies = new Map<string, string>();
  const fetches = new Pending();
  let isClosed = false;

  const lease = async (url: URL) => {
    const proxy = proxyOf(url, rules, host);
    if (proxy) proxies.set(url.origin, proxy.host);
    const held = isPrivate
      ? privateAgent({ ...tls, ...(check && { lookup: check.lookup, autoSelectFamily: true }) })
      : await sharedAgent(url.origin, proxy);
    agents.set(url.origin, held);
    return held;
  };
  const atHand = (url: URL) =>
    check
      ? undefined
      : ((isPrivate ? undefined : appDispatcher(url)) ?? agents.get(partsOf(url).origin)?.agent);
  const routeTo = async (url: URL): Promise<Dispatcher> => {
    const known = atHand(url);
    if (known) return known;
    if (isClosed) throw new NotSent(new Error('The link is closed'));
    const held = leases.get(url.origin) ?? lease(url);
    leases.set(url.origin, held);
    const { agent } = await held;
    await check?.approve(url);
    return agent;
  };

  // Each hop of a redirect is routed, and checked, by itself.
  const router = {
    dispatch(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandlers) {
      routeTo(new URL(`${new URL(options.origin ?? '').origin}${options.path}`))
        .then((dispatcher) => dispatcher.dispatch(options, handler))
        .catch((error: Error) => handler.onError?.(error));
      return true;
    },
  } as Dispatcher;

  const fetch = async (url: string | URL, init?: RequestInit) => {
    // undici's `fetch` knows its own `Headers` class only, but takes any list of pairs.
    const headers = new Headers(init?.headers as HeadersInit);
    if (!headers.has('user-agent')) headers.set('user-agent', USER_AGENT);
    const undici = await import('undici');
    const response = undici.fetch(url, { ...init, headers: [...headers], dispatcher: router });
    fetches.add(response);
    return response.catch((error: Error) => {
      throw error.cause instanceof McpClientError ? error.cause : error;
    });
  };

  return {
    send: (request) => {
      const known = atHand(request.url);
      return known
        ? dispatch(known, request)
        : routeTo(request.url).then((to) => dispatch(to, confirmed(request)));
    },
    fetch: fetch as unknown as FetchLike,
    proxyFor: (url) => proxies.get(url.origin),
    retireSockets: () => agents.forEach((held) => held.retire?.()),
    async close() {
      // To cut off a refresh could lose the only token that still works.
      await settleWithin(GOODBYE_MS, fetches.settled());
      isClosed = true;
      const held = [...leases.values()];
      for (const map of [leases, agents]) map.clear();
      await Promise.allSettled(held.map(async (each) => (await each).release()));
    },
  };
}
