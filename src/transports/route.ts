import { platform } from '#platform';
import type { Secrets } from '../model/secrets.js';
import type { SignInTarget } from '../model/signIn.js';
import { unescapeBytes } from '../data/text.js';
import type { Address, HeaderSource } from './address.js';
import { customLink } from './customLink.js';
import type { AuthSetup, SignInSteps } from './http/auth.js';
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
  readonly auth?: SignInSteps;
  /** Present where `headers` is a function, so that requests may differ in their credential. */
  readonly headers?: HeaderSource;
  /** Whether a link sends its headers only once, as a WebSocket does. */
  readonly hasHeadersPerLink?: boolean;
}

/** What a route needs to know of its connection. */
export interface RouteSettings extends Pick<SignInTarget, 'hasOwnUrl'> {
  readonly name: string;
  readonly secrets: Secrets;
  readonly onClosing: AuthSetup['onWork'];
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

async function remoteRoute(url: URL, address: Address, settings: RouteSettings): Promise<Route> {
  const { type, authProvider, fetch } = address;
  const headers = withBasicAuth(url, address.headers, settings.secrets);
  const perCaller = typeof headers === 'function' ? headers : undefined;
  if (url.protocol.startsWith('ws')) {
    const link: LinkFactory = (host) => webSocketLink(url, headers, address, host);
    return { link, headers: perCaller, hasHeadersPerLink: true };
  }

  const httpClient = async (host: LinkHost): Promise<HttpClient> =>
    fetch ? fetchClient(fetch) : platform.httpClient(address, host);
  const { name: connection, hasOwnUrl, onClosing: onWork } = settings;
  const setup = { connection, serverUrl: url, hasOwnUrl, address, httpClient, onWork };
  const authorizer =
    authProvider && new (await import('../oauth/authorizer.js')).Authorizer(authProvider, setup);
  const { cookies: keepsCookies = true } = address;
  const cookies = keepsCookies && platform.cookieJar ? new Cookies(platform.cookieJar) : undefined;
  const remote = { url, headers, cookies };

  const endpoint = async (host: LinkHost) =>
    new Endpoint(
      { ...remote, authorizer: authorizer?.forSession(host) },
      await httpClient(host),
      host,
    );
  const http: LinkFactory = async (host) => new StreamableLink(await endpoint(host));
  const sse: LinkFactory = async (host) => new SseLink(await endpoint(host));
  /** The cookies may be the last account's. */
  const forgetCookies = <T>(outcome: T) => {
    cookies?.clear();
    return outcome;
  };

  return {
    link: type === 'sse' ? sse : http,
    headers: perCaller,
    fallback: type === undefined ? sse : undefined,
    auth: authorizer && {
      begin: (request, host) => authorizer.begin(request, host),
      finish: (callback, host) => authorizer.finish(callback, host).then(forgetCookies),
      signOut: (host) => authorizer.signOut(host).then(forgetCookies),
      mayProceed: () => authorizer.mayProceed(),
      signInId$: authorizer.signInId$,
    },
  };
}

/** Picks the transport for a connection's config. */
export async function routeTo(address: Address, settings: RouteSettings): Promise<Route> {
  const { command = '', url, transport } = address;
  if (url !== undefined) return remoteRoute(new URL(url), address, settings);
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
