import { isObservable, Observable, of, from } from 'rxjs';

/** What a callback of yours may return: a value, a promise or an Observable. */
export type Answer<T> = T | PromiseLike<T> | Observable<T>;

/** The last argument of a callback that can be cancelled. */
export interface Cancellation {
  /** Aborted when the answer is no longer wanted. */
  readonly signal: AbortSignal;
}

function isPromiseLike<T>(value: Answer<T>): value is PromiseLike<T> {
  return typeof (value as Partial<PromiseLike<T>> | undefined)?.then === 'function';
}

/** Runs a user's callback at each subscription. Unsubscribing before it has answered aborts its signal. */
export function fromAnswer<T>(run: (cancellation: Cancellation) => Answer<T>): Observable<T> {
  return new Observable<T>((subscriber) => {
    const controller = new AbortController();
    let answered = false;
    const answer = run({ signal: controller.signal });
    const answer$ = isObservable(answer) || isPromiseLike(answer) ? from(answer) : of(answer);
    subscriber.add(() => answered || controller.abort());
    return (answer$ as Observable<T>).subscribe({
      next: (value) => {
        answered = true;
        subscriber.next(value);
      },
      error: (error: unknown) => subscriber.error(error),
      complete: () => subscriber.complete(),
    });
  });
}
