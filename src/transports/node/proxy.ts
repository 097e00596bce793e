import { getProxyForUrl } from 'proxy-from-env';
import { unescapeBytes } from '../../data/text.js';
import type { SocketRules } from '../address.js';
import type { LinkHost } from '../link.js';
import { isLoopback } from './isLoopback.js';

/** The proxy that the environment names for a URL. Throws a `config` fault if it cannot be used. */
export function proxyOf(
  url: URL,
  { tls, allowAddress }: SocketRules,
  host: LinkHost,
): URL | undefined {
  const named = getProxyForUrl(url.origin.replace(/^ws/, 'http'));
  // To a proxy, a loopback address means its own machine, so it could only read the request.
  if (!named || isLoopback(url)) return undefined;
  const refuse = (text: string) =>
    host.fault('config', `${text} Name ${url.hostname} in NO_PROXY to go around it.`, {
      permanent: true,
    });
  const proxy = URL.canParse(named) ? new URL(named) : undefined;
  if (!proxy || !/^https?:$/.test(proxy.protocol))
    throw refuse(
      `cannot use the ${proxy?.protocol ?? 'malformed'} proxy of the environment, only an HTTP one.`,
    );
  const rule = allowAddress ? 'allowAddress' : tls && 'tls';
  if (rule) throw refuse(`has ${rule}, which cannot be enforced through the proxy ${proxy.host}.`);
  host.secrets.note('password', unescapeBytes(proxy.password));
  return proxy;
}
