import { BehaviorSubject, defer, first, map, race, Subject, tap, timer } from 'rxjs';
import type { MonoTypeOperatorFunction, Observable } from 'rxjs';
import type { ListCapability } from '../model/session.js';

/** The longest that a result waits for the list of tools. */
const MAX_WAIT_MS = 1000;

interface Fetch {
  /** How many announcements it has caught up with. */
  readonly covers: number;
  readonly error?: unknown;
}

/**
 * Knows whether a session's list of tools has caught up with the changes announced. A call that
 * unlocks tools can then hold its result until they are in the catalog, where its caller looks next.
 */
export class Freshness {
  /** How many changes the server has announced, and refreshes have been asked for. */
  announced = 0;
  /** Emits a list that is read, so that it can be fetched again if it is past its time; `called` when a tool is called; and `all` for a refresh. */
  readonly wants$ = new Subject<ListCapability | 'called' | 'all'>();
  /** The latest fetch that has had its answer. */
  #ended: Fetch = { covers: 0 };
  readonly #lastFetch = new BehaviorSubject(this.#ended);

  /** Marks a fetch: once it has ended, it covers the changes that were announced before it began. */
  covering<T>(): MonoTypeOperatorFunction<T> {
    return (fetch$) =>
      defer(() => {
        const covers = this.announced;
        return fetch$.pipe(
          tap({
            next: () => (this.#ended = { covers }),
            complete: () => (this.#ended = { covers }),
            error: (error: unknown) => (this.#ended = { covers, error }),
            // By then the catalog has the list.
            finalize: () => this.#note(this.#ended),
          }),
        );
      });
  }

  /** Fails all who wait for a list that this session will no longer fetch. */
  end(error: unknown): void {
    this.#note(this.#ended);
    this.#note({ covers: Infinity, error });
  }

  /** Emits once the changes announced so far are covered, or have been waited for long enough. */
  caughtUp(): Observable<unknown> {
    return race(this.#covered(), timer(MAX_WAIT_MS));
  }

  /** Has the lists fetched again, and emits or fails with that fetch of the tools. */
  refresh(): Observable<void> {
    return defer(() => {
      this.announced++;
      const covered$ = this.#covered();
      this.wants$.next('all');
      return covered$;
    }).pipe(
      map(({ error }) => {
        if (error) throw error as Error;
      }),
    );
  }

  #note(fetch: Fetch): void {
    if (fetch.covers >= this.#lastFetch.value.covers) this.#lastFetch.next(fetch);
  }

  #covered() {
    const { announced } = this;
    return this.#lastFetch.pipe(first(({ covers }) => covers >= announced));
  }
}
