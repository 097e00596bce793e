import { isObservable, Observable, of, from } from 'rxjs';

/** What a callback of yours may return: a value, a promise or an Observable. */
export type Answer<T> = T | PromiseLike<T> | Observable<T>;

/** The last argument of a callback that can be cancelled. */
export interface Cancellation {
  /** Aborted when the answer is no longer wanted. */
  readonly signal: AbortSignal;
}

/** Whether an answer is still to come. */
export function isPending<T>(answer: Answer<T>): answer is PromiseLike<T> | Observable<T> {
  return (
    isObservable(answer) ||
    typeof (answer as Partial<PromiseLike<T>> | undefined)?.then === 'function'
  );
}

/** Runs a user's callback at each subscription. Unsubscribing before it has answered aborts its signal. */
export function fromAnswer<T>(run: (cancellation: Cancellation) => Answer<T>): Observable<T> {
  return new Observable<T>((subscriber) => {
    const controller = new AbortController();
    let answered = false;
    const answer = run({ signal: controller.signal });
    const answer$ = isPending(answer) ? from(answer) : of(answer);
    subscriber.add(() => answered || controller.abort());
    return answer$.subscribe({
      next: (value) => {
        answered = true;
        subscriber.next(value);
      },
      error: (error: unknown) => subscriber.error(error),
      complete: () => subscriber.complete(),
    });
  });
}
