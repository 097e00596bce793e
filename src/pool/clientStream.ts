import { filter, Observable, Subscription } from 'rxjs';
import { downstreamOf } from './downstream.js';
import type { Pool, PoolLease } from './pool.js';
import type { AnyClient } from './pooledClient.js';

/** A key's client, and after each eviction the next. It completes when the pool begins to close. */
export function clientStream<Client extends AnyClient>(
  pool: Pool<Client>,
  key: string,
): Observable<Client> {
  return new Observable<Client>((subscriber) => {
    /** The lease whose client was emitted last, and the one whose client is wanted. They differ after an eviction. */
    let given: PoolLease<Client> | undefined;
    let wanted: PoolLease<Client> | undefined;
    let following = Subscription.EMPTY;
    let isOver = false;

    /** Completes the stream. The client stays held until what was begun with it has ended, so a drain waits for that. */
    function finish(): void {
      const lease = given;
      given = wanted = undefined;
      const chain = downstreamOf(subscriber);
      const releaseIfLast = () => chain.every(({ closed }) => closed) && lease?.release();
      for (const each of chain) each.add(releaseIfLast);
      subscriber.complete();
    }

    function emit(lease: PoolLease<Client>, client: Client): void {
      const old = given;
      given = lease;
      subscriber.next(client);
      // Only now, so that a page does not see the old client close.
      old?.release();
      if (isOver && given === wanted) finish();
    }

    function follow(lease: PoolLease<Client>): void {
      const before = wanted;
      wanted = lease;
      following.unsubscribe();
      const own = (following = new Subscription());
      own.add(lease.evicted$.subscribe(() => isOver || follow(pool.lease(key, true))));
      if (before !== given) before?.release();
      // In a full pool, the new client needs the place of the old one.
      if (lease.isWaiting) given?.release();
      // A client that is there already is emitted, and may be evicted, before this subscription is kept.
      own.add(
        lease.client$.pipe(filter(() => !own.closed)).subscribe({
          next: (client) => emit(lease, client),
          error: (error: unknown) => subscriber.error(error),
          complete: () => own.closed || subscriber.complete(),
        }),
      );
    }

    subscriber.add(() => {
      following.unsubscribe();
      given?.release();
      wanted?.release();
    });
    follow(pool.lease(key));
    return pool.closing$.subscribe(() => {
      isOver = true;
      if (given === wanted) finish();
    });
  });
}
