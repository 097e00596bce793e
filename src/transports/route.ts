import { platform } from '#platform';
import {
  withDpopFromProvider,
  type AuthProvider,
  type FetchLike,
  type OAuthClientProvider,
  type Transport,
} from '@modelcontextprotocol/client';
import { customLink } from './customLink.js';
import { Authorizer, isOAuth } from './http/authorizer.js';
import type { HttpClient } from './http/client.js';
import { Endpoint } from './http/endpoint.js';
import { fetchClient } from './http/fetchClient.js';
import { StreamableLink } from './http/streamableLink.js';
import type { HeaderSource, Link, LinkHost } from './link.js';
import type { Command } from './platform.js';
import { Secrets } from './secrets.js';
import { webSocketLink } from './webSocketLink.js';

/** The keys of a connection's config that say where its server is. */
export interface Address extends Partial<Command> {
  readonly url?: string | URL;
  readonly type?: string;
  readonly headers?: HeaderSource;
  readonly authProvider?: OAuthClientProvider | AuthProvider;
  readonly fetch?: FetchLike;
  readonly transport?: () => Transport;
}

/** Makes an unstarted link. */
export type LinkFactory = (host: LinkHost) => Link | Promise<Link>;

/** The ways to one server. */
export interface Route {
  readonly secrets: Secrets;
  readonly link: LinkFactory;
  /** For when the server turns the first link down. */
  readonly fallback?: LinkFactory;
  readonly finishAuth?: (callback: URLSearchParams | string, host: LinkHost) => Promise<void>;
}

/** Percent escapes as the bytes that they stand for. Unlike `decodeURIComponent`, it never throws. */
const unescape = (text: string) =>
  text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));

/** Moves a URL's user and password into a header, since neither undici nor `fetch` takes them in a URL. */
function withBasicAuth(url: URL, headers: HeaderSource | undefined): HeaderSource | undefined {
  if (!url.username && !url.password) return headers;
  const bytes = unescape(`${url.username}:${url.password}`);
  url.username = url.password = '';
  return async (context) => ({
    authorization: `Basic ${btoa(bytes)}`,
    ...(typeof headers === 'function' ? await headers(context) : headers),
  });
}

function remoteRoute(url: URL, address: Address): Route {
  const { type, authProvider, fetch } = address;
  const secrets = new Secrets([
    ...url.searchParams,
    ...[...url.search.matchAll(/([^?&=]*)=([^&]*)/g)].map(
      ([, name = '', raw]) => [name, raw] as const,
    ),
    ['password', url.password || url.username],
    ['password', unescape(url.password)],
    ...(typeof address.headers === 'object' ? Object.entries(address.headers) : []),
  ]);
  const headers = withBasicAuth(url, address.headers);
  if (url.protocol.startsWith('ws'))
    return { secrets, link: (host) => webSocketLink(url, headers, host) };

  const authorizer = authProvider && new Authorizer(authProvider, url);
  const httpClient = async (): Promise<HttpClient> => {
    const client = fetch ? fetchClient(fetch) : await platform.httpClient();
    if (!authProvider || !isOAuth(authProvider) || !authProvider.dpop) return client;
    const signing = fetchClient(withDpopFromProvider(authProvider)(client.fetch));
    return { ...client, send: (request) => signing.send(request) };
  };
  const endpoint = async (host: LinkHost) => {
    authorizer?.reset();
    return new Endpoint({ url, headers, authorizer }, await httpClient(), host);
  };
  const http: LinkFactory = async (host) => new StreamableLink(await endpoint(host));
  const sse: LinkFactory = async (host) => platform.sseLink(await endpoint(host));

  return {
    secrets,
    link: type === 'sse' ? sse : http,
    fallback: type === undefined ? sse : undefined,
    finishAuth:
      authorizer &&
      (async (callback, host) => {
        const client = await httpClient();
        await authorizer.finish(callback, client.fetch, host).finally(() => client.close());
      }),
  };
}

/** Picks the transport for a connection's config. */
export function routeTo(address: Address): Route {
  const { command = '', url, transport, env = {} } = address;
  if (url !== undefined) return remoteRoute(new URL(url), address);
  const secrets = new Secrets(Object.entries(env));
  if (transport) return { secrets, link: (host) => customLink(transport(), host) };
  return {
    secrets,
    link: (host) => {
      if (platform.stdio) return platform.stdio({ ...address, command }, host);
      const text =
        'has a "command", but stdio servers cannot be started in a browser. Give it a "url".';
      throw host.fault('config', text, { permanent: true });
    },
  };
}
