import type {
  AuthProvider,
  FetchLike,
  OAuthClientProvider,
  Transport,
} from '@modelcontextprotocol/client';
import type { ToolContext } from '../model/tool.js';
import { unescapeBytes } from '../data/text.js';

/**
 * A connection's headers: a map, or a function that is asked before each HTTP request. It gets the
 * call's original context, or `undefined` outside a call.
 */
export type HeaderSource =
  | Readonly<Record<string, string>>
  | ((
      context: ToolContext | undefined,
    ) =>
      | Readonly<Record<string, string | undefined>>
      | PromiseLike<Readonly<Record<string, string | undefined>>>);

/** Certificates and a key in PEM, as text or bytes. */
export interface TlsOptions {
  /** The authorities to trust, in place of Node's own. */
  readonly ca?: string | Uint8Array | readonly (string | Uint8Array)[];
  /** The client's certificate. */
  readonly cert?: string | Uint8Array;
  /** The client's private key. */
  readonly key?: string | Uint8Array;
}

/** Says whether a request for `url` may go to this IP address. Only `true` allows it. */
export type AddressGuard = (address: string, url: URL) => boolean | PromiseLike<boolean>;

/** How to start a child process. */
export interface Command {
  readonly command: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly cwd?: string;
}

/** The settings that only a socket of our own can enforce. */
export interface SocketRules {
  readonly tls?: TlsOptions;
  readonly allowAddress?: AddressGuard;
}

/** The keys of a connection's config that say where its server is. */
export interface Address extends Partial<Command>, SocketRules {
  readonly url?: string | URL;
  readonly type?: string;
  readonly headers?: HeaderSource;
  readonly cookies?: boolean;
  readonly authProvider?: OAuthClientProvider | AuthProvider;
  readonly fetch?: FetchLike;
  readonly transport?: () => Transport;
}

/** The values of an address that no error or event may show, each with its name. */
export function secretsIn({ url, env = {}, headers }: Address): [string, string | undefined][] {
  if (url === undefined) return Object.entries(env);
  const { searchParams, search, username, password } = new URL(url);
  const asWritten = [...search.matchAll(/([^?&=]*)=([^&]*)/g)];
  return [
    ...searchParams,
    ...asWritten.map(([, name = '', raw]): [string, string | undefined] => [name, raw]),
    ['password', password || username],
    ['password', unescapeBytes(password)],
    ...(typeof headers === 'object' ? Object.entries(headers) : []),
  ];
}
