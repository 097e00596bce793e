import { catchError, defer, tap, throwError, type Observable } from 'rxjs';
import { reasonOf } from '../forModels/failureText.js';
import type { ModelEvent, ModelRequest } from './model.js';

/** Asks a model once. */
export type Ask = (request: ModelRequest) => Observable<ModelEvent>;

/**
 * Asks in the `first` way until the backend refuses a request in one of these wordings. That
 * request, and every later one, goes the `second` way. A reply that has begun is never repeated.
 */
export function withFallback(first: Ask, refusals: readonly RegExp[], second: Ask): Ask {
  let refused = false;
  return (request) =>
    defer(() => {
      if (refused) return second(request);
      let begun = false;
      return first(request).pipe(
        tap(() => (begun = true)),
        catchError((error: unknown) => {
          const isRefusal = !begun && refusals.some((words) => words.test(reasonOf(error)));
          if (!isRefusal) return throwError(() => error);
          refused = true;
          return second(request);
        }),
      );
    });
}
