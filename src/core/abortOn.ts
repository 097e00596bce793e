import { defer, fromEvent, identity, map, share, takeUntil, throwError } from 'rxjs';
import type { MonoTypeOperatorFunction } from 'rxjs';
import { McpClientError } from './errors.js';
import { memoize } from './values.js';

// One listener for all the calls that share a signal: Node prints a warning at the eleventh.
const aborts = memoize((signal: AbortSignal) => fromEvent(signal, 'abort').pipe(share()));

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
