import { defer, identity, map, Observable, share, takeUntil, throwError } from 'rxjs';
import type { MonoTypeOperatorFunction } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import { memoize } from '../data/memoize.js';

/** Emits when a signal aborts. All subscribers share one listener, since Node warns at the eleventh. */
export const aborts = memoize((signal: AbortSignal) =>
  new Observable<void>((subscriber) => {
    const listener = () => subscriber.next();
    signal.addEventListener('abort', listener);
    return () => signal.removeEventListener('abort', listener);
  }).pipe(share()),
);

/** Fails with `aborted` when the signal aborts. An aborted signal keeps the source from starting. */
export function abortOn<T>(
  signal: AbortSignal | undefined,
  connection?: string,
): MonoTypeOperatorFunction<T> {
  if (!signal) return identity;
  const aborted = () =>
    new McpClientError('aborted', 'The request was aborted by its signal.', {
      connection,
      cause: signal.reason,
    });
  const failure$ = aborts(signal).pipe(
    map(() => {
      throw aborted();
    }),
  );
  return (source) =>
    defer(() => (signal.aborted ? throwError(aborted) : source.pipe(takeUntil(failure$))));
}
