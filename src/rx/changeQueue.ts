import { Observable, throwError } from 'rxjs';

/** Runs work that may reach a user's code. What that throws is reported as RxJS reports an unhandled error, and stops nothing else. */
export function isolated(work: () => void): void {
  try {
    work();
  } catch (error) {
    throwError(() => error).subscribe();
  }
}

/**
 * Puts one client's changes of state and its notifications in one order.
 *
 * @remarks
 * A subscriber may react to one change by asking for another. That one waits until all subscribers
 * have been notified of the first, or they would see the two in different orders. `queueScheduler`
 * gives the same order, but it is one queue for the whole process, and cannot tell a call that a
 * change is still waiting.
 */
export class ChangeQueue {
  readonly #tasks: (() => void)[] = [];
  #waitingChanges = 0;
  #isBusy = false;

  /** Changes state: at once, or after all that is under way. */
  change(make: () => void): void {
    this.#waitingChanges++;
    this.notify(() => {
      this.#waitingChanges--;
      make();
    });
  }

  /** Notifies a subscriber: at once, or after all that is under way. */
  notify(tell: () => void): void {
    this.#tasks.push(tell);
    if (!this.#isBusy) this.#drain();
  }

  /** Runs work at once, also in the middle of a task. What it queues waits until it has returned. */
  batch(work: () => void): void {
    if (this.#isBusy) isolated(work);
    else this.notify(work);
  }

  /** While changes are waiting, gives a stream that completes once they are made, with all that they lead to. */
  afterChanges(): Observable<never> | undefined {
    if (this.#waitingChanges === 0) return undefined;
    return new Observable((subscriber) => {
      const check = () => (this.#waitingChanges > 0 ? this.notify(check) : subscriber.complete());
      check();
    });
  }

  #drain(): void {
    this.#isBusy = true;
    // The iterator also reaches the tasks that are added meanwhile.
    for (const task of this.#tasks) isolated(task);
    this.#tasks.length = 0;
    this.#isBusy = false;
  }
}
