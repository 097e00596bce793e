import { AsyncSubject, defer, finalize, type Observable } from 'rxjs';

interface Batch<Item, Outcome> {
  readonly items: Item[];
  readonly outcome: AsyncSubject<Outcome>;
  readonly work: (items: readonly Item[]) => Observable<Outcome>;
}

/** Work that runs one at a time for each key. The items that come meanwhile go into the next run together. */
export class Batches<Item, Outcome> {
  /** The first batch of each key is running. */
  readonly #queues = new Map<string, Batch<Item, Outcome>[]>();

  constructor(private readonly maxItems: number) {}

  /** Emits the outcome of the run that has taken this item. Unsubscribing does not take it back. */
  add(key: string, item: Item, work: Batch<Item, Outcome>['work']): Observable<Outcome> {
    return defer(() => {
      const queue = this.#queues.get(key) ?? [];
      const last = queue.length > 1 ? queue.at(-1) : undefined;
      if (last && last.items.length < this.maxItems) {
        last.items.push(item);
        return last.outcome;
      }
      const outcome = new AsyncSubject<Outcome>();
      this.#queues.set(key, queue);
      if (queue.push({ items: [item], outcome, work }) === 1) this.#runFirst(key, queue);
      return outcome;
    });
  }

  #runFirst(key: string, queue: Batch<Item, Outcome>[]): void {
    const [first] = queue;
    if (!first) return void this.#queues.delete(key);
    const runNext = () => {
      queue.shift();
      this.#runFirst(key, queue);
    };
    defer(() => first.work(first.items))
      .pipe(finalize(runNext))
      .subscribe(first.outcome);
  }
}
