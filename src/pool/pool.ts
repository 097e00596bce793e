import { BehaviorSubject, filter, type Observable, type Subscription } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import { Pending } from '../rx/pending.js';
import { after, now } from '../rx/time.js';
import { PooledClient, type AnyClient } from './pooledClient.js';
import { shortestDrain } from '../rx/shortestDrain.js';

/** The error for a use that meets a closed pool. */
export const poolClosed = () => new McpClientError('closed', 'The pool is closed.');

/** A hold on one client. */
export interface PoolLease<Client> {
  readonly client$: Observable<Client>;
  readonly release: () => void;
}

/** Keeps the books of a pool: who holds which client, and which is closed next. */
export class Pool<Client extends AnyClient> {
  /** The clients that new uses get. */
  readonly #current = new Map<string, PooledClient<Client>>();
  /** Those, and the evicted ones that are still held. */
  readonly #open = new Set<PooledClient<Client>>();
  /** Those that nobody holds, the longest idle first. */
  readonly #idle = new Set<PooledClient<Client>>();
  readonly #working = new BehaviorSubject(0);
  #drain: ((ms: number) => void) | undefined;
  readonly #closings = new Pending();
  /** One timer serves all: it is set for the longest idle. */
  #expiry: Subscription | undefined;
  #closed: Promise<void> | undefined;

  constructor(
    private readonly create: (key: string) => Client | PromiseLike<Client>,
    private readonly max: number,
    private readonly idleMs: number,
  ) {}

  /** @param by - A drain waits for work, which ends by itself, and not for a stream. */
  lease(key: string, by: 'work' | 'stream'): PoolLease<Client> {
    if (typeof key !== 'string' || key === '')
      throw new McpClientError('config', "A pool's key must be text that is not empty.");
    if (this.#closed) throw poolClosed();
    const known = this.#current.get(key);
    const entry = known ?? this.#admit(key);
    const work = by === 'work' ? 1 : 0;
    entry.holders++;
    this.#idle.delete(entry);
    this.#working.next(this.#working.value + work);
    if (!known) entry.make(this.create, () => this.#retire(entry));
    const release = () => {
      if (--entry.holders === 0) this.#rest(entry);
      this.#working.next(this.#working.value - work);
    };
    return { client$: entry.client$, release };
  }

  async evict(key: string): Promise<void> {
    const entry = this.#current.get(key);
    this.#current.delete(key);
    if (entry?.holders === 0) this.#retire(entry);
    await entry?.closed;
  }

  /** Every call gives the same promise, and the shortest drain counts. */
  close(drainMs: number): Promise<void> {
    this.#closed ??= new Promise<void>((resolve) => {
      const drained$ = this.#working.pipe(filter((count) => count === 0));
      this.#drain = shortestDrain(drained$, (leftMs) => {
        // Calls that a stream has made get the rest of the time.
        for (const entry of [...this.#open]) this.#retire(entry, leftMs);
        resolve(this.#closings.settled());
      });
    });
    this.#drain?.(drainMs);
    return this.#closed;
  }

  #admit(key: string): PooledClient<Client> {
    const [longestIdle] = this.#idle;
    if (this.#open.size >= this.max) {
      const message = `All ${this.max} clients of the pool are in use. Try again later, or raise max.`;
      if (!longestIdle) throw new McpClientError('overloaded', message);
      this.#retire(longestIdle);
    }
    const entry = new PooledClient<Client>(key);
    this.#current.set(key, entry);
    this.#open.add(entry);
    return entry;
  }

  #rest(entry: PooledClient<Client>): void {
    if (this.#current.get(entry.key) !== entry) return this.#retire(entry);
    entry.idleSince = now();
    this.#idle.add(entry);
    if (!this.#expiry) this.#expireNext();
  }

  #expireNext(): void {
    const [first] = this.#idle;
    const dueAt = (first?.idleSince ?? 0) + this.idleMs;
    this.#expiry =
      first &&
      after(Math.max(0, Math.ceil(dueAt - now()))).subscribe(() => {
        for (const entry of this.#idle) {
          if (entry.idleSince + this.idleMs > Math.max(dueAt, now())) break;
          this.#retire(entry);
        }
        this.#expireNext();
      });
  }

  #retire(entry: PooledClient<Client>, drainMs = 0): void {
    if (!this.#open.delete(entry)) return;
    if (this.#current.get(entry.key) === entry) this.#current.delete(entry.key);
    this.#idle.delete(entry);
    if (this.#idle.size === 0) this.#expiry = void this.#expiry?.unsubscribe();
    this.#closings.add(entry.closed);
    entry.close(drainMs);
  }
}
