import { visit } from './support.js';

export const PUBLIC_URL = 'https://mcp.example/mcp';

/**
 * Presents a protected workshop and its authorization server under public names. The `fetch` that it
 * gives reaches those two on loopback. A request for anything else is noted, and goes nowhere.
 */
export function underPublicNames(host, issuer = 'https://login.example') {
  const names = [
    ['https://mcp.example', host.origin],
    [issuer, host.issuer.origin],
  ];
  const strays: string[] = [];
  const published = (text: string) =>
    names.reduce((each, [name, origin]) => each.replaceAll(origin, name), text);
  const local = (url: string) => {
    const [name, origin] = names.find(([each]) => url.startsWith(`${each}/`)) ?? [];
    return name && origin + url.slice(name.length);
  };

  async function publicFetch(url, init) {
    const target = local(String(url));
    if (!target) return (strays.push(String(url)), new Response(null, { status: 404 }));
    const response = await fetch(target, init);
    if (response.ok && target.endsWith('/mcp')) return response;
    const { status } = response;
    const headers = [...response.headers].map(([name, value]) => [name, published(value)]);
    return new Response(published(await response.text()) || null, { status, headers });
  }

  /** Agrees on the sign-in page, and gives the query of the callback. */
  async function visitPublic(page: string) {
    const query = await visit(local(page));
    query.set('iss', published(query.get('iss')));
    return query;
  }

  return { connection: { url: PUBLIC_URL, fetch: publicFetch }, visit: visitPublic, strays };
}
