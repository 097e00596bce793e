import { last, Observable, type Subscriber } from 'rxjs';
import { fromAnswer, type Answer } from './answer.js';

/**
 * At each subscription, waits for the lock of `key`, runs `work`, and emits its last value. Work
 * that has begun keeps the lock until it ends, even if the subscriber has left.
 */
export type Lock = <T>(key: string, work: () => Answer<T>) => Observable<T>;

interface Turn {
  readonly work: () => unknown;
  readonly subscriber: Subscriber<unknown>;
}

/**
 * Makes a lock for one process. A free lock is taken at once, and nothing is held for a free key.
 * Not `concatAll`, which recurses, and would overflow the stack on a long queue of synchronous work.
 */
export function localLock(): Lock {
  const queues = new Map<string, Turn[]>();

  function drain(key: string, queue: Turn[]): void {
    for (let turn = queue.shift(); turn; turn = queue.shift()) {
      const { work, subscriber } = turn;
      if (subscriber.closed) continue;
      const running = fromAnswer(work)
        .pipe(last())
        .subscribe({
          next: (value) => subscriber.next(value),
          error: (error: unknown) => subscriber.error(error),
          complete: () => subscriber.complete(),
        });
      if (!running.closed) return running.add(() => drain(key, queue));
    }
    queues.delete(key);
  }

  return <T>(key: string, work: () => Answer<T>) =>
    new Observable<T>((subscriber) => {
      const queue = queues.get(key) ?? [];
      queue.push({ work, subscriber });
      if (queues.has(key)) return;
      queues.set(key, queue);
      drain(key, queue);
    });
}
