import type { HttpClient } from './http/client.js';
import type { Endpoint } from './http/endpoint.js';
import type { Link, LinkHost } from './link.js';

/** How to start a child process. */
export interface Command {
  readonly command: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly cwd?: string;
}

/** What the WebSocket transport needs of a socket; both `ws` and the browser's have it. */
export interface Socket {
  readonly readyState: number;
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
  readonly httpClient: () => Promise<HttpClient>;
  readonly sseLink: (endpoint: Endpoint) => Promise<Link>;
  /** Gives a way back into the present async context, where there is such a thing. */
  readonly captureContext?: () => <T>(work: () => T) => T;
  readonly socket: (
    url: URL,
    headers: Record<string, string>,
    host: LinkHost,
  ) => Promise<() => Socket>;
}
