import { mergeMap, tap, type Observable, type OperatorFunction } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import type { Lease } from '../connection/lease.js';
import type { OpenRequest } from '../connection/openRequest.js';
import { hasCode } from '../model/errors.js';

/** Whether a value of a request's stream is progress, and so not yet its answer. */
export const isProgress = (value: unknown): boolean =>
  (value as { type?: unknown } | undefined)?.type === 'progress';

/** Runs a request in the session, in its caller's async context. The session stays open until the request has ended. */
export function send<T>(
  connection: Connection,
  request: OpenRequest,
  run: (lease: Lease) => Observable<T>,
): OperatorFunction<Lease, T> {
  return mergeMap((lease) =>
    lease.keepOpenFor(() => {
      const answer$ = run(lease);
      const leave = connection.sent.enter(request, true);
      let wasAnswered = false;
      return answer$.pipe(
        tap({
          next: (value) => (wasAnswered = !isProgress(value)),
          error: (error: unknown) => (wasAnswered = hasCode(error, 'protocol')),
          finalize: () => {
            lease.hasServed ||= wasAnswered;
            leave(wasAnswered);
          },
        }),
      );
    }, request.inContext),
  );
}
