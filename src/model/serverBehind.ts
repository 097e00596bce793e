import type { ConnectionInfo } from './tool.js';

/** Takes a warning. */
export type Warn = (message: string) => void;

/** The connection that a server's tools come from, as operators need it. */
export interface ServerBehind {
  readonly warn: Warn;
  /** The same object for all connections of one client, for as long as that lives. */
  readonly client?: object;
  /** The sign-in of `oauth()` that its tools were listed for. */
  readonly signInId?: string;
  /** Whether the present list of tools is the first that its server has given. */
  readonly hasListedOnce?: boolean;
  /** The names of all its client's connections. */
  readonly configOrder?: readonly string[];
}

const SERVER = Symbol('server');

/** Ties a connection's info to the connection. The tie is no member that users would see or compare. */
export function tieToServer(info: ConnectionInfo, server: ServerBehind): ConnectionInfo {
  return Object.defineProperty(info, SERVER, { value: server, configurable: true });
}

/** The connection behind an info. A tool that an operator has added has none. */
export function serverBehind(info: ConnectionInfo): ServerBehind | undefined {
  return (info as { [SERVER]?: ServerBehind })[SERVER];
}
