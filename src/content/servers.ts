import { concatWith, defer, distinctUntilChanged, endWith, filter, first } from 'rxjs';
import { ignoreElements, map, merge, NEVER, race, switchMap, take, throwIfEmpty } from 'rxjs';
import { takeUntil, type Observable } from 'rxjs';
import { sameItems } from '../data/values.js';
import type { ConnectionInfo, McpAsyncClient, McpConnection, RequestOptions } from '../index.js';
import { closedError, McpClientError } from '../model/errors.js';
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
export function reach(
  client: McpAsyncClient,
  name: string,
  { timeoutMs = Infinity }: RequestOptions = {},
): Observable<Server> {
  return defer(() => {
    const connection = client.connection(name);
    // `info$` waits for ever. A refresh fails with the connection's own error, and sends nothing in a new session.
    const failure$ = defer(() => connection.refresh()).pipe(ignoreElements(), concatWith(NEVER));
    const late$ = after(timeoutMs).pipe(
      map(() => {
        const message = `Connection "${name}" was not ready within ${timeoutMs} ms.`;
        throw new McpClientError('timeout', message, { connection: name });
      }),
    );
    return race(present(connection.info$), failure$).pipe(
      takeUntil(late$),
      first(),
      map((info) => ({ connection, info })),
    );
  });
}
