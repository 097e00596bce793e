import { catchError, defer, finalize, of, repeat, share, Subject } from 'rxjs';
import type { Observable, OperatorFunction, ShareConfig, Subscription } from 'rxjs';
import type { SharedStorage } from '../model/storage.js';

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

/** Shares one stream among the subscribers of a key, and forgets it when the last has left. */
export function sharedByKey<T>(
  make: (key: string) => Observable<T>,
  config: ShareConfig<T> = {},
): (key: string) => Observable<T> {
  const streams = new Map<string, Observable<T>>();
  return (key) =>
    defer(() => {
      const stream$ =
        streams.get(key) ??
        make(key).pipe(
          finalize(() => streams.delete(key)),
          share(config),
        );
      streams.set(key, stream$);
      return stream$;
    });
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
