import { asyncScheduler, Subject, type Subscription } from 'rxjs';
import { WHOLE_CLIENT, type McpEvent } from '../model/events.js';

/**
 * A client's events. All subscribers see them in one order, even when one of them causes more.
 * Those of the first moment are held until the factory's caller has had the chance to subscribe.
 */
export class EventBus {
  readonly #subject = new Subject<McpEvent>();
  readonly #queue: McpEvent[] = [];
  /** Set while events are being held or delivered. */
  #busy = true;
  #ending = false;
  #holding: Subscription | undefined;

  readonly events$ = this.#subject.asObservable();

  /** @param first - Gets each event before any subscriber. */
  constructor(private readonly first?: (event: McpEvent) => void) {
    const release = () => this.#holding && this.#drain();
    queueMicrotask(release);
    // In virtual time no microtask runs, so frame 0 does it instead. It takes two hops, since a test's
    // subscriptions are queued after the first. (`asapScheduler` can derail a TestScheduler.)
    this.#holding = asyncScheduler.schedule(() => {
      this.#holding = asyncScheduler.schedule(release);
    });
  }

  readonly emit = (event: McpEvent): void => {
    this.#queue.push(event);
    if (!this.#busy) this.#drain();
  };

  /** Warns about the client as a whole. */
  readonly warn = (message: string): void =>
    this.emit({ type: 'warning', connection: WHOLE_CLIENT, message });

  /** Completes after the events so far. */
  close(): void {
    this.#ending = true;
    if (!this.#busy || this.#holding) this.#drain();
  }

  #drain(): void {
    this.#holding?.unsubscribe();
    this.#holding = undefined;
    this.#busy = true;
    // The iterator also reaches what subscribers add meanwhile.
    for (const event of this.#queue) {
      this.first?.(event);
      this.#subject.next(event);
    }
    this.#queue.length = 0;
    this.#busy = false;
    if (this.#ending) this.#subject.complete();
  }
}
