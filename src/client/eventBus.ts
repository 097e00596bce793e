import { asyncScheduler, type Observable, type Subscription } from 'rxjs';
import { WHOLE_CLIENT, type McpEvent } from '../model/events.js';
import { Broadcast } from '../rx/broadcast.js';
import type { ChangeQueue } from '../rx/changeQueue.js';

/** A client's events. Those of the first moment are held until the factory's caller has had the chance to subscribe. */
export class EventBus {
  readonly events$: Observable<McpEvent>;
  readonly #events: Broadcast<McpEvent>;
  #held: McpEvent[] | undefined = [];
  #release: Subscription;

  /** @param first - Gets each event before any subscriber. */
  constructor(
    private readonly queue: ChangeQueue,
    first: (event: McpEvent) => void,
  ) {
    this.#events = new Broadcast(queue);
    this.events$ = this.#events.values$;
    this.events$.subscribe(first);
    const release = () => this.#releaseHeld();
    queueMicrotask(release);
    // In virtual time no microtask runs, so frame 0 does it instead. It takes two hops, since a test's
    // subscriptions are queued after the first. (`asapScheduler` can derail a TestScheduler.)
    this.#release = asyncScheduler.schedule(() => {
      this.#release = asyncScheduler.schedule(release);
    });
  }

  readonly emit = (event: McpEvent): void => {
    if (this.#held) this.#held.push(event);
    else this.#events.next(event);
  };

  /** Warns about the client as a whole. */
  readonly warn = (message: string): void =>
    this.emit({ type: 'warning', connection: WHOLE_CLIENT, message });

  /** Completes after the events so far. */
  close(): void {
    this.#releaseHeld();
    this.#events.complete();
  }

  #releaseHeld(): void {
    const held = this.#held;
    if (!held) return;
    this.#held = undefined;
    this.#release.unsubscribe();
    this.queue.batch(() => held.forEach(this.emit));
  }
}
