import {
  BehaviorSubject,
  defer,
  finalize,
  first,
  race,
  timer,
  type MonoTypeOperatorFunction,
  type Observable,
} from 'rxjs';

/** The longest that a result waits for the list of tools. */
const MAX_WAIT_MS = 1000;

/**
 * Knows whether a session's list of tools has caught up with the changes announced. A call that
 * unlocks tools can then hold its result until they are in the catalog, where its caller looks next.
 */
export class Freshness {
  /** How many changes the server has announced. */
  announced = 0;
  readonly #covered = new BehaviorSubject(0);

  /** Marks a fetch: once it has ended, it covers the changes that were announced before it began. */
  covering<T>(): MonoTypeOperatorFunction<T> {
    return (fetch$) =>
      defer(() => {
        const { announced } = this;
        return fetch$.pipe(finalize(() => this.#covered.next(announced)));
      });
  }

  /** Emits once the changes announced so far are covered, or have been waited for long enough. */
  caughtUp(): Observable<unknown> {
    const { announced } = this;
    return race(this.#covered.pipe(first((covered) => covered >= announced)), timer(MAX_WAIT_MS));
  }
}
