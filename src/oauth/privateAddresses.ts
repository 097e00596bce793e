import { platform } from '#platform';
import type { AuthSetup } from '../transports/http/auth.js';
import { publicAddress } from '../transports/publicAddress.js';

/** Gives the IP addresses of a host name. */
export type Lookup = (hostname: string) => Promise<readonly string[]>;

/** For each address of a URL's host, whether it is private. A name that cannot be looked up has none. */
async function privacyOf({ hostname }: URL, lookup: Lookup | undefined): Promise<boolean[]> {
  if (/(?:^|\.)localhost\.?$/.test(hostname)) return [true];
  // `URL` has turned every other spelling of an IP address into one of these two.
  const [, literal] = /^\[?((?<=\[).*(?=\])|[\d.]+)\]?$/.exec(hostname) ?? [];
  const addresses = literal ? [literal] : await lookup?.(hostname).catch(() => []);
  return (addresses ?? []).map((address) => !publicAddress(address));
}

/**
 * Whether an MCP server may have an OAuth request sent to `url`. The server chooses that URL, so a
 * public one could otherwise reach into the client's own network.
 *
 * @param lookup - Absent where names are not ours to resolve: in a browser, or with the application's own `fetch`.
 */
export async function mayBeSentTo(
  url: URL,
  { serverUrl, address }: Pick<AuthSetup, 'serverUrl' | 'address'>,
  expectedIssuer: string | undefined,
  lookup = address.fetch ? undefined : platform.lookup,
): Promise<boolean> {
  // The HTTP client asks `allowAddress` about each request.
  if (address.allowAddress || url.origin === serverUrl.origin) return true;
  if (expectedIssuer && URL.canParse(expectedIssuer))
    if (url.origin === new URL(expectedIssuer).origin) return true;
  const ofServer = await privacyOf(serverUrl, lookup);
  if (ofServer.length > 0 && ofServer.every(Boolean)) return true;

  // A name can point elsewhere by the time of the request, and only TLS would notice. A server
  // behind a proxy often names itself with `http`, though.
  const isServer = url.hostname === serverUrl.hostname && !url.port;
  return (url.protocol === 'https:' || isServer) && !(await privacyOf(url, lookup)).includes(true);
}
