/**
 * Whether a browser has sent this request for a page of another origin.
 *
 * `Sec-Fetch-Site` is the browser's own verdict, which no proxy's rewriting of `Host` can upset.
 * Browsers leave it out on plain HTTP, so there `Origin` is compared with the host that was asked for.
 * A request with neither header is not a page's request to another origin.
 */
export function isCrossOrigin({ headers, url }: Request, allowed: readonly string[]): boolean {
  const origin = headers.get('origin');
  if (origin !== null && allowed.includes(origin)) return false;
  const site = headers.get('sec-fetch-site');
  if (site !== null) return site !== 'same-origin' && site !== 'none';
  if (origin === null) return false;
  const forwarded = headers.get('x-forwarded-host')?.split(',')[0]?.trim();
  const hosts = [forwarded, headers.get('host') ?? new URL(url).host];
  return !URL.canParse(origin) || !hosts.includes(new URL(origin).host);
}
