import { Observable, type Subscriber } from 'rxjs';
import { Roster } from '../data/roster.js';
import { isolated, type ChangeQueue } from './changeQueue.js';

type News<T> = (subscriber: Subscriber<T>) => void;

/**
 * A `Subject` for users' subscribers. It notifies them in the order of a {@link ChangeQueue}, and
 * one whose teardown throws does not keep the news from the others.
 */
export class Broadcast<T> {
  readonly #subscribers = new Roster<Subscriber<T>>();
  #end: News<T> | undefined;

  readonly values$ = new Observable<T>((subscriber) =>
    this.#end ? this.#end(subscriber) : this.#subscribers.enter(subscriber),
  );

  constructor(private readonly queue: ChangeQueue) {}

  get observed(): boolean {
    return this.#subscribers.size > 0;
  }

  next(value: T): void {
    if (this.observed && !this.#end) this.#tell((subscriber) => subscriber.next(value));
  }

  error(error: unknown): void {
    this.#tell((this.#end ??= (subscriber) => subscriber.error(error)));
  }

  complete(): void {
    this.#tell((this.#end ??= (subscriber) => subscriber.complete()));
  }

  #tell(news: News<T>): void {
    const audience = this.#subscribers.values();
    this.queue.notify(() => audience.forEach((subscriber) => isolated(() => news(subscriber))));
  }
}
