import { Observable, Subject, type OperatorFunction } from 'rxjs';
import { lazily } from '../data/memoize.js';

// Operators for the streams that stay subscribed as long as a client lives. Each subscriber in such a
// stream holds most of a kilobyte, and a backend has thousands of clients. These need one or none.

/** A `merge` that ends as soon as one of its sources does. After that, no further source is started. */
export function together<T>(...sources: readonly Observable<T>[]): Observable<T> {
  return new Observable((subscriber) => {
    for (const source of sources) if (!subscriber.closed) source.subscribe(subscriber);
  });
}

/** Applies `operator` to a source that is mostly silent, and builds it at the first value. The source's end is ignored. */
export function onDemand<T, R>(operator: OperatorFunction<T, R>): OperatorFunction<T, R> {
  return (source) =>
    new Observable((subscriber) => {
      const start = lazily(() => {
        const values = new Subject<T>();
        operator(values).subscribe(subscriber);
        return values;
      });
      return source.subscribe((value) => start().next(value));
    });
}

/** `map`, and then `distinctUntilChanged`. */
export function mapDistinct<T, R extends object>(
  project: (value: T) => R,
  isSame: (a: R, b: R) => boolean,
): OperatorFunction<T, R> {
  return (source) =>
    new Observable<R>((subscriber) => {
      let last: R | undefined;
      return source.subscribe({
        next: (value) => {
          try {
            const next = project(value);
            if (!last || !isSame(last, next)) subscriber.next((last = next));
          } catch (error) {
            subscriber.error(error);
          }
        },
        error: (error: unknown) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });
    });
}
