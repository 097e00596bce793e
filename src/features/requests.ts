import type { LoggingLevel, ServerCapabilities } from '@modelcontextprotocol/client';
import { defer, of, type Observable } from 'rxjs';
import { request } from '../call/request.js';
import type { Connection } from '../connection/connection.js';
import type { Caller, RequestResults, Session } from '../model/session.js';
import type { RequestOptions } from '../model/tool.js';
import { withCapability } from './capability.js';

const CAPABILITIES = {
  'resources/read': 'resources',
  'prompts/get': 'prompts',
  'completion/complete': 'completions',
} as const satisfies Record<keyof RequestResults, keyof ServerCapabilities>;

/** Reads a resource, fills in a prompt or completes an argument. */
export function ask<M extends keyof RequestResults>(
  connection: Connection,
  method: M,
  params: Record<string, unknown>,
  options?: RequestOptions,
): Observable<RequestResults[M]> {
  const send = (session: Session, caller: Caller) =>
    withCapability(connection.name, session, CAPABILITIES[method]).request(method, params, caller);
  return request(connection, method, send, options) as Observable<RequestResults[M]>;
}

/** Sends any method, such as one of an extension. */
export function askAnything(
  connection: Connection,
  method: string,
  params: Record<string, unknown>,
  options?: RequestOptions,
): Observable<object> {
  const send = (session: Session, caller: Caller) => session.request(method, params, caller);
  return request(connection, method, send, options);
}

/** Fetches the lists again, and emits once the tools have come. */
export function refresh(connection: Connection): Observable<unknown> {
  return defer(() => {
    const { lease } = connection.snapshot;
    // A new session fetches them anyway.
    const again = (session: Session) =>
      session === lease?.session ? lease.freshness.refresh() : of(undefined);
    return request(connection, 'a refresh', again);
  });
}

/** Sets the log level of this session and of those to come. */
export function setLogLevel(connection: Connection, level: LoggingLevel): Observable<unknown> {
  connection.logLevel = level;
  return request(connection, 'the log level', (session) =>
    withCapability(connection.name, session, 'logging').setLogLevel(level),
  );
}
