import { concat, concatMap, first, type Observable } from 'rxjs';
import { waitingChanges } from '../rx/changes.js';
import { AtHand, type Step } from '../rx/single.js';
import type { Connection } from './connection.js';
import type { Lease } from './lease.js';
import type { Snapshot } from './snapshot.js';

/** The session to use, or nothing while there is one to wait for. Throws if there will be none. */
function usable({ state, lease, error }: Snapshot): Lease | undefined {
  if (error && (state === 'failed' || state === 'closed')) throw error;
  return lease?.retired ? undefined : lease;
}

/** The session, as it is after any change that has been asked for. */
function session(connection: Connection): Step<Lease> {
  const afterwards = () => new AtHand(() => session(connection));
  const changes$ = waitingChanges();
  if (changes$) return concat(changes$, afterwards());
  const ready$ = () => connection.snapshot$.pipe(first((each) => usable(each) !== undefined));
  return usable(connection.snapshot) ?? ready$().pipe(concatMap(afterwards));
}

/** Emits the connection's session, once it has one. It connects a connection that is asleep. */
export function wake(connection: Connection): Observable<Lease> {
  return new AtHand<Lease>(() => {
    connection.wake();
    const signedIn$ = connection.lookForSignIn();
    if (!signedIn$) return session(connection);
    return concat(signedIn$, new AtHand(() => session(connection)));
  });
}
