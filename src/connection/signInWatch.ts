import { catchError, concatMap, EMPTY, filter, finalize, ignoreElements, of, share } from 'rxjs';
import type { MonoTypeOperatorFunction, Observable } from 'rxjs';
import { restarted, type Restartable } from './restarted.js';
import type { Setup } from './setup.js';

/** A connection, as far as a look for a sign-in needs it. */
interface SigningIn extends Restartable {
  readonly setup: Setup;
  limit<T>(what: string): MonoTypeOperatorFunction<T>;
  offerSignIn(authorizationUrl: string | undefined): void;
}

/** Whether a connection waits for a sign-in that may be finished in another process. */
export function awaitsSignIn({ setup, snapshot }: SigningIn): boolean {
  return (
    setup.sharesTokens && snapshot.state === 'failed' && snapshot.error?.code === 'unauthorized'
  );
}

/**
 * Makes the function that each use of a connection calls. While a sign-in is awaited, it gives a
 * stream that looks into the storage, connects anew if there is news, and completes. Uses that come
 * together share one look.
 */
export function signInWatch(connection: SigningIn): () => Observable<never> | undefined {
  let look$: Observable<never> | undefined;
  const look = () =>
    connection.setup.connector$.pipe(
      concatMap(({ auth }) => auth?.mayProceed() ?? EMPTY),
      connection.limit('the storage of tokens'),
      filter(Boolean),
      concatMap(() =>
        awaitsSignIn(connection) ? restarted(connection) : of(connection.offerSignIn(undefined)),
      ),
      catchError(() => EMPTY),
      ignoreElements(),
      finalize(() => (look$ = undefined)),
      share(),
    );
  return () =>
    look$ ??
    (awaitsSignIn(connection) || connection.snapshot.authorizationUrl
      ? (look$ = look())
      : undefined);
}
