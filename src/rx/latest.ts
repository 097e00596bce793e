import { Observable, type Subscriber, type Subscription } from 'rxjs';
import { Roster } from '../data/roster.js';
import { Broadcast } from './broadcast.js';
import { isolated, type ChangeQueue } from './changeQueue.js';

/**
 * Shares a stream of states, and keeps the latest. Derived state is updated first, so that no part of
 * the client is ever behind another. Then users' subscribers are notified, all in the same order,
 * which a `ReplaySubject` does not promise when one of them causes the next state.
 */
export class Latest<T extends object> {
  value: T | undefined;
  readonly #derived = new Roster<Subscriber<T>>();
  readonly #users: Broadcast<T>;
  #end: ((subscriber: Subscriber<T>) => void) | undefined;
  #subscription: Subscription | undefined;
  #isConnected = false;

  /** For derived state. */
  readonly immediate$ = new Observable<T>((subscriber) => {
    this.#connect();
    const leave = this.#derived.enter(subscriber);
    this.#replayTo(subscriber);
    this.#end?.(subscriber);
    return leave;
  });

  /** For users. */
  readonly ordered$ = new Observable<T>((subscriber) => {
    this.#connect();
    const isOver = this.#end !== undefined;
    if (!isOver) this.#users.values$.subscribe(subscriber);
    this.#replayTo(subscriber);
    if (isOver) this.#end?.(subscriber);
  });

  /**
   * The source is subscribed once, at the first use.
   *
   * @param onReplace - Gets a value just before the next takes its place.
   */
  constructor(
    private readonly source$: Observable<T>,
    private readonly queue: ChangeQueue,
    private readonly onReplace?: (before: T) => void,
  ) {
    this.#users = new Broadcast(queue);
  }

  unsubscribe(): void {
    this.#subscription?.unsubscribe();
  }

  #connect(): void {
    if (this.#isConnected) return;
    this.#isConnected = true;
    this.#subscription = this.source$.subscribe({
      next: (value) => this.queue.batch(() => this.#take(value)),
      error: (error: unknown) => this.#finish((observer) => observer.error(error)),
      complete: () => this.#finish((observer) => observer.complete()),
    });
  }

  #take(value: T): void {
    if (this.value) this.onReplace?.(this.value);
    this.value = value;
    this.#users.next(value);
    // An operator may itself cause a newer value, which has then been passed on already.
    for (const subscriber of this.#derived.values())
      if (this.value === value) isolated(() => subscriber.next(value));
  }

  #finish(end: (observer: Pick<Subscriber<T>, 'error' | 'complete'>) => void): void {
    this.#end = end;
    this.queue.batch(() => {
      end(this.#users);
      for (const subscriber of this.#derived.values()) isolated(() => end(subscriber));
    });
  }

  /** What the subscriber causes in turn must not overtake this value. */
  #replayTo(subscriber: Subscriber<T>): void {
    const { value } = this;
    if (value) this.queue.batch(() => subscriber.next(value));
  }
}
