import { Subscription, type Subscriber } from 'rxjs';

/**
 * A subscriber and those that it passes its values on to, up to the one that `subscribe` was given.
 *
 * @remarks
 * When a source completes, the work that a `switchMap` or the like has begun with its value goes on,
 * and RxJS tells the source nothing of its end. But each subscriber closes when its part has ended,
 * and holds the next as its `destination`, which is meant for subclasses.
 */
export function downstreamOf(subscriber: Subscriber<never>): Subscription[] {
  const chain: Subscription[] = [];
  for (let next: unknown = subscriber; next instanceof Subscription;) {
    chain.push(next);
    next = Reflect.get(next, 'destination');
  }
  return chain;
}
