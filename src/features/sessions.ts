import { distinctUntilChanged, map, of, switchMap, tap, type Observable } from 'rxjs';
import { request } from '../call/request.js';
import type { Connection } from '../connection/connection.js';
import type { Session } from '../model/session.js';

/** A connection's sessions, with `undefined` between them. It stays awake meanwhile. */
export function sessionsOf(connection: Connection, what: string): Observable<Session | undefined> {
  const { activity, snapshot$ } = connection;
  // Like any request, it fails if the server is not there to begin with.
  return request(connection, what, () => of(undefined)).pipe(
    switchMap(() => snapshot$),
    map(({ lease }) => lease?.session),
    distinctUntilChanged(),
    tap({ subscribe: () => activity.count(1), finalize: () => activity.count(-1) }),
  );
}
