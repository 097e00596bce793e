import { defer, isObservable, Observable, of, switchMap, type OperatorFunction } from 'rxjs';
import { together } from './standing.js';

// Most steps of a call have exactly one value. `switchMap`, `concatMap` and `takeUntil` would give each
// two subscribers, and those are most of what a call costs.

/** A value, or a stream that has to be waited for. */
export type Step<T> = T | Observable<T>;

const toStream = <T>(step: Step<T>) => (isObservable(step) ? step : of(step));

/** Like `defer`, for a value that is usually at hand. */
export class AtHand<T> extends Observable<T> {
  constructor(readonly get: () => Step<T>) {
    super((subscriber) => toStream(get()).subscribe(subscriber));
  }
}

/** A `switchMap` that goes straight on with a value that is at hand. */
export function andThen<T, R>(project: (value: T) => Step<R>): OperatorFunction<T, R> {
  const later = (source: Observable<T>) =>
    source.pipe(switchMap((value) => toStream(project(value))));
  return (source) =>
    source instanceof AtHand
      ? new AtHand<R>(() => {
          const step = (source as AtHand<T>).get();
          return isObservable(step) ? later(step) : project(step);
        })
      : later(source);
}

/** Goes on from a source's one value, or from its error, as a promise's `then` does. The source need not complete. */
export function whenSettled<T, R>(
  onValue: (value: T) => Observable<R>,
  onError?: (error: unknown) => Observable<R>,
): OperatorFunction<T, R> {
  return (source) =>
    new Observable((subscriber) => {
      let hasGoneOn = false;
      const goOn = (next: () => Observable<R>) => {
        hasGoneOn = true;
        defer(next).subscribe(subscriber);
      };
      return source.subscribe({
        next: (value) => goOn(() => onValue(value)),
        error: (error: unknown) => (onError ? goOn(() => onError(error)) : subscriber.error(error)),
        complete: () => hasGoneOn || subscriber.complete(),
      });
    });
}

/** Fails when `errors$` does, which must not complete. If that fails at once, the source is not started. */
export function failWith<T>(errors$: Observable<never>): OperatorFunction<T, T> {
  return (source) => together(errors$, source);
}
