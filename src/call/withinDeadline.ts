import { takeUntil, tap, type MonoTypeOperatorFunction } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import type { OpenRequest } from '../connection/openRequest.js';
import { isProgress } from './send.js';

/** Fails a request that is silent for too long, or lives too long. Meanwhile the connection stays awake. */
export function withinDeadline<T>(
  connection: Connection,
  request: OpenRequest,
): MonoTypeOperatorFunction<T> {
  const { deadline } = request;
  let failure: unknown;
  return (source) =>
    source.pipe(
      takeUntil(deadline.passed$),
      tap({
        subscribe: () => connection.activity.count(1),
        next: (value) => isProgress(value) && deadline.restart(),
        error: (error: unknown) => (failure = error),
        // By now the request has been cancelled at its server, so a ping does not wait for it.
        finalize: () => {
          request.end();
          if (failure) connection.noteFailure(failure);
          connection.activity.count(-1);
        },
      }),
    );
}
