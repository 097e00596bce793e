import type { InContext } from '../model/session.js';
import type { Command, SocketRules } from './address.js';
import type { HttpClient } from './http/client.js';
import type { CookieJar } from './http/cookies.js';
import type { Link, LinkHost } from './link.js';

/** What the WebSocket transport needs of a socket; both `ws` and the browser's have it. */
export interface Socket {
  readonly readyState: number;
  readonly bufferedAmount: number;
  binaryType: string;
  send(text: string): void;
  /** Ends the socket, by force if the peer does not answer. */
  close(): void;
  addEventListener(type: 'open' | 'close', listener: () => void): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'error', listener: (event: { error?: unknown }) => void): void;
}

/** What differs between Node and browsers. `#platform` resolves to one of the two. */
export interface Platform {
  /** Absent where there are no child processes. */
  readonly stdio?: (command: Command, host: LinkHost) => Promise<Link>;
  readonly httpClient: (rules: SocketRules, host: LinkHost) => Promise<HttpClient>;
  /** Absent where the browser keeps the cookies. */
  readonly cookieJar?: () => Promise<CookieJar>;
  readonly isPublicAddress?: (address: string) => boolean;
  /** Gives the IP addresses of a host name. */
  readonly lookup?: (hostname: string) => Promise<readonly string[]>;
  /** Gives a way back into the present async context. */
  readonly captureContext: () => InContext;
  readonly socket: (
    url: URL,
    headers: Record<string, string>,
    rules: SocketRules,
    host: LinkHost,
  ) => Promise<() => Socket>;
}
