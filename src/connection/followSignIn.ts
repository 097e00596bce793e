import {
  catchError,
  distinctUntilChanged,
  EMPTY,
  filter,
  ignoreElements,
  map,
  switchMap,
  take,
} from 'rxjs';
import type { Observable } from 'rxjs';
import type { Connection } from './connection.js';

/** Once an attempt to connect has ended, connects anew if it was made under another sign-in than the stored one. */
function catchUp(connection: Connection, signInId: string | undefined, isNews: boolean) {
  return connection.snapshot$.pipe(
    filter(({ lease, state }) => lease !== undefined || state === 'failed'),
    take(1),
    switchMap(({ lease }) => {
      if (lease && lease.session.signInId !== signInId) connection.restart();
      return (!lease && isNews && connection.lookForSignIn()) || EMPTY;
    }),
  );
}

/**
 * While it is subscribed, a sign-in or sign-out that another process makes reaches the connection's
 * status without a call. A connection that sleeps is left alone, and its storage is not watched.
 */
export function followSignIn(connection: Connection): Observable<never> {
  const stored$ = connection.setup.connector$.pipe(
    switchMap(({ auth }) => auth?.signInId$ ?? EMPTY),
  );
  const following$ = stored$.pipe(
    switchMap((id, index) => catchUp(connection, id, index > 0 || id !== undefined)),
  );
  return connection.snapshot$.pipe(
    map(({ state }) => state !== 'idle' && state !== 'closed'),
    distinctUntilChanged(),
    // A storage that cannot be watched is still read at each request.
    switchMap((isAwake) => (isAwake ? following$.pipe(catchError(() => EMPTY)) : EMPTY)),
    ignoreElements(),
  );
}
