import { Observable, type Observer, type Unsubscribable } from 'rxjs';

let registry: FinalizationRegistry<WeakRef<Unsubscribable>> | undefined;

/** Unsubscribes `work` once `owner` has been collected. It keeps neither of them alive. */
export function endWithOwner(owner: object, work: Unsubscribable): void {
  registry ??= new FinalizationRegistry((ref) => ref.deref()?.unsubscribe());
  registry.register(owner, new WeakRef(work));
}

// A function of its own, so that these closures cannot see the subscriber.
function forwardTo<T>(target: WeakRef<Observer<T>>): Observer<T> {
  return {
    next: (value) => target.deref()?.next(value),
    error: (error: unknown) => target.deref()?.error(error),
    complete: () => target.deref()?.complete(),
  };
}

/** A long-lived source that does not keep its subscribers alive. A subscription lasts only while somebody holds it. */
export function weakly<T>(source$: Observable<T>): Observable<T> {
  return new Observable((subscriber) => {
    const link = source$.subscribe(forwardTo(new WeakRef(subscriber)));
    endWithOwner(subscriber, link);
    // Returning `link` itself would give it a reference to its parent.
    return () => link.unsubscribe();
  });
}
