import { catchError, finalize, of, repeat, Subject } from 'rxjs';
import type { Observable, OperatorFunction, Subscription } from 'rxjs';
import type { SharedStorage } from '../model/storage.js';
import { sharedByKey } from '../rx/sharedByKey.js';

const REWATCH_MS = 1000;

/** Sets a watch that broke up again. It emits at each failure, so that meanwhile its listeners poll. */
export function persist<T>(): OperatorFunction<T, T | undefined> {
  return (source$) =>
    source$.pipe(
      catchError(() => of(undefined)),
      repeat({ delay: REWATCH_MS }),
    );
}

/** Who waits for a change of which key. */
export interface Listeners {
  /** Emits at each `notify` of the key. */
  of(key: string): Observable<void>;
  notify(key: string): void;
}

/** Makes {@link Listeners}. A change costs the same however many other keys are watched. */
export function createListeners(): Listeners {
  const subjects = new Map<string, Subject<void>>();
  return {
    of: sharedByKey((key) => {
      const changes = new Subject<void>();
      subjects.set(key, changes);
      return changes.pipe(finalize(() => subjects.delete(key)));
    }),
    notify: (key) => subjects.get(key)?.next(),
  };
}

/** Makes a storage's `watch` from the stream of a key's changes. */
export function watchWith(changesOf: (key: string) => Observable<unknown>): SharedStorage['watch'] {
  return (key, listener) => {
    let watching: Subscription | undefined = undefined;
    // No listener is called before it has the function that stops it.
    const call = () =>
      watching ? listener() : queueMicrotask(() => watching?.closed || listener());
    watching = changesOf(key).subscribe(call);
    return () => watching.unsubscribe();
  };
}
