import type { ConnectionInfo } from './tool.js';

// Operators see only tools, so the way to the client's `events$` leads through a tool's connection.
const sinks = new WeakMap<ConnectionInfo, (message: string) => void>();

/** Sends the warnings about this connection's tools to `sink`. */
export function routeWarnings(connection: ConnectionInfo, sink: (message: string) => void): void {
  sinks.set(connection, sink);
}

/** Warns on the first of these connections that belongs to a client. Without a client it does nothing. */
export function warnAbout(message: string, ...connections: readonly ConnectionInfo[]): void {
  connections.map((connection) => sinks.get(connection)).find(Boolean)?.(message);
}
