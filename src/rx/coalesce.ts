import { concatMap, defer, filter, type Observable, type OperatorFunction } from 'rxjs';

/** Runs `work` for each value, but one run at a time, and one run for all the values that come meanwhile. */
export function coalesce<T>(work: (run: number) => Observable<T>): OperatorFunction<unknown, T> {
  return (source) =>
    defer(() => {
      let queued = false;
      return source.pipe(
        filter(() => !queued && (queued = true)),
        concatMap((_, run) => {
          queued = false;
          return work(run);
        }),
      );
    });
}
