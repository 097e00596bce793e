import { toUrl } from '../entry.js';

/** Appends an endpoint to a URL's path and keeps both queries. A default is never added twice. */
export function withEndpoint(base: string, endpoint: string, defaultEndpoint: string): string {
  if (/^https?:\/\//i.test(endpoint)) return toUrl(endpoint);
  const url = new URL(base);
  const [, path = '', query = ''] = /^\/*([^?#]*)\??([^#]*)/.exec(endpoint) ?? [];
  const basePath = url.pathname.replace(/\/$/, '');
  const isThere = `/${path}` === defaultEndpoint && basePath.endsWith(defaultEndpoint);
  if (!isThere) url.pathname = `${basePath}/${path}`;
  url.search = [url.search.slice(1), query].filter(Boolean).join('&');
  return url.href;
}
