import { concat, concatMap, defer, first, of, type Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import type { Lease } from '../connection/lease.js';
import type { Snapshot } from '../connection/snapshot.js';

/** The session to use, or nothing while there is one to wait for. Throws if there will be none. */
function usable({ state, lease, error }: Snapshot): Lease | undefined {
  if (error && (state === 'failed' || state === 'closed')) throw error;
  return lease?.retired ? undefined : lease;
}

/** The session, as it is after any change that has been asked for. */
function session(connection: Connection): Observable<Lease> {
  const lookAgain = () => session(connection);
  const changes$ = connection.queue.afterChanges();
  if (changes$) return concat(changes$, defer(lookAgain));
  const lease = usable(connection.snapshot);
  if (lease) return of(lease);
  return connection.snapshot$.pipe(
    first((snapshot) => usable(snapshot) !== undefined),
    concatMap(lookAgain),
  );
}

/** Emits the connection's session, once it has one. It connects a connection that is asleep. */
export function wake(connection: Connection): Observable<Lease> {
  return defer(() => {
    connection.wake();
    const signedIn$ = connection.lookForSignIn();
    if (!signedIn$) return session(connection);
    return concat(
      signedIn$,
      defer(() => session(connection)),
    );
  });
}
