import { defer, finalize, mergeAll, type Observable, type ObservableInput } from 'rxjs';

/** A provider's streaming request as a cold Observable. Unsubscribing aborts its signal. */
export function abortable<T>(
  open: (signal: AbortSignal) => PromiseLike<ObservableInput<T>>,
): Observable<T> {
  return defer(() => {
    const controller = new AbortController();
    return defer(() => open(controller.signal)).pipe(
      mergeAll(),
      finalize(() => controller.abort()),
    );
  });
}
