import { defer, Observable, type OperatorFunction } from 'rxjs';

/**
 * Passes values on until one fits `isLast`, and then goes on with the stream that is made of it.
 *
 * @remarks
 * `concatMap` could do this, but it would subscribe to an inner stream for each value that passes,
 * and a call may have a flood of progress events before its one reply.
 */
export function switchAt<T, Last extends T, R>(
  isLast: (value: T) => value is Last,
  next: (last: Last) => Observable<R>,
): OperatorFunction<T, Exclude<T, Last> | R> {
  return (source) =>
    new Observable((subscriber) => {
      let hasSwitched = false;
      return source.subscribe({
        next: (value) => {
          if (hasSwitched) return;
          if (!isLast(value)) return subscriber.next(value as Exclude<T, Last>);
          hasSwitched = true;
          // eslint-disable-next-line rxjs-x/no-nested-subscribe -- See the remarks.
          defer(() => next(value)).subscribe(subscriber);
        },
        error: (error: unknown) => hasSwitched || subscriber.error(error),
        complete: () => hasSwitched || subscriber.complete(),
      });
    });
}
