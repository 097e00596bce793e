import { Observable, type MonoTypeOperatorFunction } from 'rxjs';
import type { ConnectionInfo } from './tool.js';

/** Takes a warning. */
export type Warn = (message: string) => void;

// Operators see only tools, so the way to the client's `events$` leads through a tool's connection.
const sinks = new WeakMap<ConnectionInfo, Warn>();
/** For a tool that no server gave: the client whose list is passing its operators at this moment. */
let listing: Warn | undefined;

/** Sends the warnings about this connection's tools to `sink`. */
export function routeWarnings(connection: ConnectionInfo, sink: Warn): void {
  sinks.set(connection, sink);
}

/** Whether a server gave the tools of this connection, rather than an operator. */
export function isServer(connection: ConnectionInfo): boolean {
  return sinks.has(connection);
}

/** Where the warnings about a tool of this connection go. Outside a client, nowhere. */
export function warningSink(connection: ConnectionInfo): Warn | undefined {
  return sinks.get(connection) ?? listing;
}

/** Makes the function that keeps a sink from getting one warning about one tool twice. */
export function oncePerTool(): (tool: object, sink: Warn | undefined) => Warn {
  let given: WeakMap<object, Set<string>> | undefined;
  return (tool, sink) => (message) => {
    const messages = (given ??= new WeakMap()).get(tool) ?? new Set();
    given.set(tool, messages);
    if (messages.size < messages.add(message).size) sink?.(message);
  };
}

/** Has the operators that follow send their warnings about local tools to `sink`. */
export function warnTo<T>(sink: Warn): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable((subscriber) =>
      source.subscribe({
        next: (value) => {
          const before = listing;
          listing = sink;
          subscriber.next(value);
          listing = before;
        },
        error: (error: unknown) => subscriber.error(error),
        complete: () => subscriber.complete(),
      }),
    );
}
