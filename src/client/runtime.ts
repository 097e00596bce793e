import { defer, finalize, Observable, of, ReplaySubject, Subject, takeUntil } from 'rxjs';
import type { MonoTypeOperatorFunction, Subscriber } from 'rxjs';
import { Roster } from '../data/roster.js';
import { closedError } from '../model/errors.js';
import type { EndedCall } from '../model/events.js';
import type { Warn } from '../model/serverBehind.js';
import { Broadcast } from '../rx/broadcast.js';
import { isolated, type ChangeQueue } from '../rx/changeQueue.js';
import { Pending } from '../rx/pending.js';

/**
 * What all parts of one client share: the queue that orders its changes, its warnings, and its
 * closing. Merged sources have one of their own, which never closes.
 */
export class Runtime {
  readonly endedCalls: Broadcast<EndedCall>;
  /** Work in the background that closing waits for: links that are closing, and writes to a storage. */
  readonly pending = new Pending();
  /** The views that have a subscriber or a call in flight. Any other is kept only by its user. */
  readonly viewsInUse = new Roster<object>();
  readonly #requests = new Roster<Subscriber<never>>();
  readonly #becameIdle = new Subject<void>();
  readonly #closed = new ReplaySubject<void>(1);
  #inFlight = 0;
  #lastCallId = 0;
  #isRefusing = false;

  /** Emits when the client has closed, or if it has. */
  readonly closed$: Observable<void> = this.#closed;

  /** @param endedCalls - Given for merged sources, whose calls go into their first client's record. */
  constructor(
    readonly queue: ChangeQueue,
    readonly warn: Warn,
    endedCalls?: Broadcast<EndedCall>,
  ) {
    this.endedCalls = endedCalls ?? new Broadcast(queue);
  }

  /** Whether any request is in flight. */
  get isBusy(): boolean {
    return this.#inFlight > 0;
  }

  /** Emits whenever the last request in flight has ended, and at once if there is none. */
  get idle$(): Observable<void> {
    return defer(() => (this.isBusy ? this.#becameIdle : of(undefined)));
  }

  nextCallId(): number {
    return ++this.#lastCallId;
  }

  /** Counts a request in or out. */
  count(change: 1 | -1): void {
    this.#inFlight += change;
    if (!this.isBusy) this.#becameIdle.next();
  }

  /**
   * Errors with `closed` when the client closes, and at once if closing has begun.
   *
   * @param isAdmitted - Set for a part of a request that is in flight already, which may still finish.
   */
  closing(isAdmitted = false): Observable<never> {
    return new Observable((subscriber) => {
      if (this.#isRefusing && !isAdmitted) throw closedError();
      return this.#requests.enter(subscriber);
    });
  }

  /** Counts a request while it is subscribed, and fails it when the client closes. */
  whileOpen<T>(isAdmitted = false): MonoTypeOperatorFunction<T> {
    return (request$) =>
      defer(() => {
        this.count(1);
        return request$.pipe(
          takeUntil(this.closing(isAdmitted)),
          finalize(() => this.count(-1)),
        );
      });
  }

  /** Refuses new requests from now on. */
  beginClosing(): void {
    this.#isRefusing = true;
  }

  /** Fails the requests in flight. */
  close(): void {
    for (const request of this.#requests.values()) isolated(() => request.error(closedError()));
    isolated(() => this.#closed.next());
    this.#closed.complete();
    this.endedCalls.complete();
  }
}
