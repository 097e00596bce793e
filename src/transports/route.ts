import { platform } from '#platform';
import type { Secrets } from '../model/secrets.js';
import { unescapeBytes } from '../data/values.js';
import type { Address, HeaderSource } from './address.js';
import { customLink } from './customLink.js';
import type { HttpClient } from './http/client.js';
import { Cookies } from './http/cookies.js';
import { Endpoint } from './http/endpoint.js';
import { fetchClient } from './http/fetchClient.js';
import { SseLink } from './http/sseLink.js';
import { StreamableLink } from './http/streamableLink.js';
import type { Link, LinkHost } from './link.js';
import { webSocketLink } from './webSocketLink.js';

/** Makes an unstarted link. */
export type LinkFactory = (host: LinkHost) => Link | Promise<Link>;

/** The ways to one server. */
export interface Route {
  readonly link: LinkFactory;
  /** For when the server turns the first link down. */
  readonly fallback?: LinkFactory;
  /** Present where there is an `authProvider`. */
  readonly auth?: {
    finish(callback: URLSearchParams | string, host: LinkHost): Promise<void>;
    signOut(host: LinkHost): Promise<void>;
    mayProceed(): Promise<boolean>;
  };
}

/** Moves a URL's user and password into a header, since neither undici nor `fetch` takes them in a URL. */
function withBasicAuth(url: URL, headers: HeaderSource | undefined, secrets: Secrets) {
  if (!url.username && !url.password) return headers;
  const authorization = `Basic ${btoa(unescapeBytes(`${url.username}:${url.password}`))}`;
  url.username = url.password = '';
  secrets.keep('authorization', authorization);
  if (typeof headers !== 'function') return { authorization, ...headers };
  return (async (context) => ({
    authorization,
    ...(await headers(context)),
  })) satisfies HeaderSource;
}

async function remoteRoute(url: URL, address: Address, secrets: Secrets): Promise<Route> {
  const { type, authProvider, fetch } = address;
  const headers = withBasicAuth(url, address.headers, secrets);
  if (url.protocol.startsWith('ws'))
    return { link: (host) => webSocketLink(url, headers, address, host) };

  const oauth = authProvider && (await import('./http/authorizer.js'));
  const authorizer = authProvider && oauth && new oauth.Authorizer(authProvider, url);
  const { cookies: keepsCookies = typeof headers !== 'function' } = address;
  const cookies = keepsCookies && platform.cookieJar ? new Cookies(platform.cookieJar) : undefined;
  const remote = { url, headers, authorizer, cookies };

  const httpClient = async (host: LinkHost): Promise<HttpClient> => {
    const client = fetch ? fetchClient(fetch) : await platform.httpClient(address, host);
    if (!authProvider || !('dpop' in authProvider) || !authProvider.dpop) return client;
    return (await import('./http/dpopClient.js')).dpopClient(client, authProvider);
  };
  const endpoint = async (host: LinkHost) => {
    authorizer?.reset();
    return new Endpoint(remote, await httpClient(host), host);
  };
  const http: LinkFactory = async (host) => new StreamableLink(await endpoint(host));
  const sse: LinkFactory = async (host) => new SseLink(await endpoint(host));
  /** The cookies may be the last account's. */
  const changeAccount = async (host: LinkHost, step: (client: HttpClient) => Promise<void>) => {
    const client = await httpClient(host);
    await step(client).finally(() => client.close());
    cookies?.clear();
  };

  return {
    link: type === 'sse' ? sse : http,
    fallback: type === undefined ? sse : undefined,
    auth: authorizer && {
      finish: (callback, host) =>
        changeAccount(host, (client) => authorizer.finish(callback, client.fetch, host)),
      signOut: (host) => changeAccount(host, (client) => authorizer.signOut(client.fetch, host)),
      mayProceed: () => authorizer.mayProceed(),
    },
  };
}

/** Picks the transport for a connection's config. */
export async function routeTo(address: Address, secrets: Secrets): Promise<Route> {
  const { command = '', url, transport } = address;
  if (url !== undefined) return remoteRoute(new URL(url), address, secrets);
  if (transport) return { link: (host) => customLink(transport(), host) };
  return {
    link: (host) => {
      if (platform.stdio) return platform.stdio({ ...address, command }, host);
      const text =
        'has a "command", but stdio servers cannot be started in a browser. Give it a "url".';
      throw host.fault('config', text, { permanent: true });
    },
  };
}
