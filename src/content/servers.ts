import { concatMap, concatWith, defer, distinctUntilChanged, endWith, filter } from 'rxjs';
import { ignoreElements, map, merge, NEVER, race, switchMap, take, throwIfEmpty } from 'rxjs';
import type { Observable } from 'rxjs';
import { sameItems } from '../data/values.js';
import type { ConnectionInfo, McpAsyncClient, McpConnection, RequestOptions } from '../index.js';
import { closedError, McpClientError } from '../model/errors.js';
import { abortOn } from '../rx/abortOn.js';
import { after } from '../rx/time.js';

/** A connection that has had a handshake. */
export interface Server {
  readonly connection: McpConnection;
  readonly info: ConnectionInfo;
}

/** The present value of a state stream. It fails with `closed` if the client is. */
export const present = <T>(state$: Observable<T>) =>
  state$.pipe(take(1), throwIfEmpty(closedError));

/** Emits when the client has closed. */
export const closing = (client: McpAsyncClient) =>
  client.status$.pipe(ignoreElements(), endWith(undefined));

/** The names of a client's connections, in config order. */
export function connectionNames(client: McpAsyncClient): Observable<readonly string[]> {
  const names$ = client.status$.pipe(map(Object.keys), distinctUntilChanged(sameItems));
  // Live connections are empty until their first value, for which the catalog waits.
  const known$ = merge(names$.pipe(filter(({ length }) => length > 0)), client.discoveredTools$);
  return known$.pipe(
    take(1),
    switchMap(() => names$),
  );
}

/** Emits a connection once it has had a handshake, or fails as a request to it would. */
export function reach(client: McpAsyncClient, name: string): Observable<Server> {
  return defer(() => {
    const connection = client.connection(name);
    // `info$` waits for ever. A refresh fails with the connection's own error, and sends nothing in a new session.
    const failure$ = defer(() => connection.refresh()).pipe(ignoreElements(), concatWith(NEVER));
    return race(present(connection.info$), failure$).pipe(map((info) => ({ connection, info })));
  });
}

/** Waits for a connection, as {@link reach} does. */
export type Reach = (connection: string) => Observable<Server>;

/** Finds a request's server within the caller's deadline, and sends it. The signal ends either step. */
export function withinLimits<Found, Result>(
  client: McpAsyncClient,
  find: (reach: Reach) => Observable<Found>,
  { timeoutMs = Infinity, signal }: RequestOptions = {},
  send: (found: Found) => Observable<Result>,
): Observable<Result> {
  return defer(() => {
    let connection: string | undefined;
    const found$ = find((name) => reach(client, (connection = name)));
    const late$ = after(timeoutMs).pipe(
      map(() => {
        const what =
          connection === undefined
            ? 'Not every server had listed what it has'
            : `Connection "${connection}" was not ready`;
        throw new McpClientError('timeout', `${what} within ${timeoutMs} ms.`, { connection });
      }),
    );
    return race(found$, late$);
  }).pipe(concatMap(send), abortOn(signal));
}
