import { Observable, type Subscriber, type Subscription } from 'rxjs';
import { Roster } from '../data/roster.js';

/** Runs deliveries one at a time. One that a subscriber causes waits until all have had the one before. */
export class InOrder {
  readonly #queue: (() => void)[] = [];
  #isBusy = false;

  /** Runs `prepare` at once, and `deliver` in its turn. */
  run(prepare: () => void, deliver?: () => void): void {
    const wasBusy = this.#isBusy;
    this.#isBusy = true;
    if (deliver) this.#queue.push(deliver);
    prepare();
    if (wasBusy) return;
    // The iterator also reaches what is added meanwhile.
    for (const delivery of this.#queue) delivery();
    this.#queue.length = 0;
    this.#isBusy = false;
  }
}

/**
 * Shares a stream of states, and keeps the latest. Streams that are derived from it follow at once,
 * so that no part of the client is ever behind another. Users' subscribers hear afterwards, and all
 * in the same order, which a `ReplaySubject` does not promise when one of them causes the next state.
 */
export class Latest<T extends object> {
  value: T | undefined;
  readonly #derived = new Roster<Subscriber<T>>();
  readonly #subscribers = new Roster<Subscriber<T>>();
  #end: ((subscriber: Subscriber<T>) => void) | undefined;
  #connection: Subscription | undefined;
  #isConnected = false;

  /** For derived streams. */
  readonly immediate$ = this.#joining(this.#derived);
  /** For users. */
  readonly ordered$ = this.#joining(this.#subscribers);

  /**
   * The source is subscribed once, at the first use.
   *
   * @param onReplace - Gets a value just before the next takes its place.
   */
  constructor(
    private readonly source$: Observable<T>,
    private readonly order: InOrder,
    private readonly onReplace?: (before: T) => void,
  ) {}

  connect(): void {
    if (this.#isConnected) return;
    this.#isConnected = true;
    this.#connection = this.source$.subscribe({
      next: (value) => {
        if (this.value) this.onReplace?.(this.value);
        this.value = value;
        this.#tell(
          (subscriber) => subscriber.next(value),
          // An operator may itself cause a newer value, which has then been passed on already.
          () => this.value === value,
        );
      },
      error: (error: unknown) => this.#tell((this.#end = (subscriber) => subscriber.error(error))),
      complete: () => this.#tell((this.#end = (subscriber) => subscriber.complete())),
    });
  }

  unsubscribe(): void {
    this.#connection?.unsubscribe();
  }

  #tell(news: (subscriber: Subscriber<T>) => void, isLatest = () => true): void {
    const audience = this.#subscribers.values();
    this.order.run(
      () => this.#derived.values().forEach((subscriber) => isLatest() && news(subscriber)),
      () => audience.forEach(news),
    );
  }

  #joining(group: Roster<Subscriber<T>>): Observable<T> {
    return new Observable((subscriber) => {
      this.connect();
      const leave = group.enter(subscriber);
      const { value } = this;
      // What the subscriber causes in turn must not overtake this value.
      if (value) this.order.run(() => subscriber.next(value));
      this.#end?.(subscriber);
      return leave;
    });
  }
}
