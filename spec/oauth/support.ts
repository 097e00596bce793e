import { inspect } from 'node:util';
import { expect } from 'chai';
import { oauth } from '../../src/oauth/index.js';
import { singleProcess } from '../../src/storage/index.js';
import { failure, jsonOf, open } from '../support/servers.js';

export const REDIRECT_URL = 'https://app.example/callback';

/** Agrees on the sign-in page, and gives the query of the callback, which is not itself requested. */
export async function visit(page: string) {
  const response = await fetch(page, { redirect: 'manual' });
  await response.body?.cancel();
  return new URL(response.headers.get('location')!).searchParams;
}

/** A client of the workshop for the user `ada`. A second one on the same storage is a replica. */
export function clientOf(host, storage, options = {}, connection = {}, client = {}) {
  const authProvider = oauth({ storage, key: 'ada', redirectUrl: REDIRECT_URL, ...options });
  const reconnect = { initialDelayMs: 10 };
  const mcp = open({
    ...client,
    connections: { shop: { url: `${host.origin}/mcp`, authProvider, reconnect, ...connection } },
  });
  const shop = mcp.connection('shop');
  const status = () => mcp.status().shop;
  const page = () => failure(mcp.ready()).then(() => status().authorizationUrl);
  return {
    mcp,
    shop,
    status,
    /** The sign-in page that the first attempt ends with. */
    page,
    signIn: async () => shop.finishAuth(await visit(await page())),
    call: async (name = 'watches') => jsonOf(await shop.callTool(name)),
  };
}

/** Another process's view of a Map: it is async, and has the Map's lock. */
export const remote = (map: Map<string, string>) => ({
  get: async (key) => map.get(key),
  set: async (key, value) => map.set(key, value),
  delete: async (key) => map.delete(key),
  lock: (key, work) => singleProcess(map).lock(key, work),
});

/** The kinds of the values in a storage. */
export const kindsIn = (map: Map<string, string>) =>
  [...map.keys()].map((key) => key.split(':')[1]).sort();

/** Moves the expiry of each stored sign-in into the past, and gives how long each had left. */
export function lapseSignIns(map: Map<string, string>) {
  return [...map]
    .filter(([key]) => key.startsWith('rxmcp:oauth-sign-in:'))
    .map(([key, text]) => {
      const { version, value } = JSON.parse(text);
      map.set(key, JSON.stringify({ version, value: { ...value, expiresAt: Date.now() - 1 } }));
      return value.expiresAt - Date.now();
    });
}

/** Expects an error with this code, whose message has this text. */
export async function refused(attempt: Promise<unknown>, text = '', code = 'unauthorized') {
  const error = await failure(attempt);
  expect(error.code, error.message).to.equal(code);
  expect(error.message).to.include(text);
  expect(inspect(error, { depth: null })).not.to.include('SECRET');
}

/** A parameter of a URL. */
export const paramOf = (url: string, name: string) => new URL(url).searchParams.get(name);
