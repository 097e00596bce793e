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
    filter(
      ({ isListed, lease, state }) =>
        lease !== undefined || (state === 'idle' ? isListed : state === 'failed'),
    ),
    take(1),
    switchMap(({ state, signInId: listedFor }) => {
      if (state === 'failed') return (isNews && connection.lookForSignIn()) || EMPTY;
      if (listedFor !== signInId) connection.restart();
      return EMPTY;
    }),
  );
}

/**
 * While it is subscribed, a sign-in or sign-out that another process makes reaches the connection's
 * status without a call. Only such a change wakes a connection that sleeps, since its tools are then
 * another account's.
 */
export function followSignIn(connection: Connection): Observable<never> {
  const stored$ = connection.setup.connector$.pipe(
    switchMap(({ auth }) => auth?.signInId$ ?? EMPTY),
  );
  const following$ = stored$.pipe(
    switchMap((id, index) => catchUp(connection, id, index > 0 || id !== undefined)),
  );
  return connection.snapshot$.pipe(
    map(({ state, isListed }) => (state === 'idle' ? isListed : state !== 'closed')),
    distinctUntilChanged(),
    // A storage that cannot be watched is still read at each request.
    switchMap((isInUse) => (isInUse ? following$.pipe(catchError(() => EMPTY)) : EMPTY)),
    ignoreElements(),
  );
}
