import { BehaviorSubject, filter, ReplaySubject, type Observable, type Subscription } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import { Pending } from '../rx/pending.js';
import { shortestDrain } from '../rx/shortestDrain.js';
import { inBackgroundAfter, now } from '../rx/time.js';
import { PooledClient, type AnyClient } from './pooledClient.js';

/** The error for a use that meets a closed pool. */
export const poolClosed = () => new McpClientError('closed', 'The pool is closed.');

/** A hold on one client. */
export interface PoolLease<Client> {
  /** Emits the client once it is made, and completes when it is closed. */
  readonly client$: Observable<Client>;
  readonly evicted$: Observable<void>;
  /** Whether the client has to wait for another to close before it is made. */
  readonly isWaiting: boolean;
  /** Only its first call counts. */
  readonly release: () => void;
}

/** How many clients a pool has at one moment. `open` and `closing` together are at most `max`. */
export interface PoolStats {
  /** Those that are being made, or have been, and have not begun to close. */
  readonly open: number;
  /** Those of the open ones that are in a `use`, under a `client$`, or have a call in flight. */
  readonly held: number;
  /** Those that have begun to close, and still have a socket, a process or a write to finish. */
  readonly closing: number;
}

/** Keeps the books of a pool: who holds which client, and which is closed next. */
export class Pool<Client extends AnyClient> {
  /** The clients that new uses get. */
  readonly #current = new Map<string, PooledClient<Client>>();
  /** Those, and the evicted ones that are still held. */
  readonly #admitted = new Set<PooledClient<Client>>();
  /** The admitted ones that are not made until another has closed, in the order of their turn. */
  readonly #waiting = new Set<PooledClient<Client>>();
  /** The admitted ones that nobody holds, the longest idle first. */
  readonly #idle = new Set<PooledClient<Client>>();
  readonly #closing = new Set<PooledClient<Client>>();
  readonly #leases = new BehaviorSubject(0);
  readonly #closings = new Pending();
  readonly #began = new ReplaySubject<void>(1);
  #drain: ((ms: number) => void) | undefined;
  /** One timer serves all: it is set for the longest idle. */
  #expiry: Subscription | undefined;
  #closed: Promise<void> | undefined;

  /** Emits when the pool begins to close. */
  readonly closing$: Observable<void> = this.#began;

  constructor(
    private readonly create: (key: string) => Client | PromiseLike<Client>,
    private readonly max: number,
    private readonly idleMs: number,
  ) {}

  /** @param isReplacement - Set by a holder of the key's evicted client, who may wait for that one's place. */
  lease(key: string, isReplacement = false): PoolLease<Client> {
    if (typeof key !== 'string' || key === '')
      throw new McpClientError('config', "A pool's key must be text that is not empty.");
    if (this.#closed) throw poolClosed();
    const known = this.#current.get(key);
    // A replacement may be waiting for the very use that this one is made in.
    const hasPlace = known && !(this.#waiting.has(known) && this.#admitted.size > this.max);
    if (!hasPlace && !this.#makeRoom(known ? 0 : 1) && !isReplacement) {
      const message = `All ${this.max} clients of the pool are in use. Try again later, or raise max.`;
      throw new McpClientError('overloaded', message);
    }
    const entry = this.#current.get(key) ?? this.#admit(key);
    const letGo = this.#hold(entry);
    this.#leases.next(this.#leases.value + 1);
    this.#makeWaiting();
    let isHeld = true;
    const release = () => {
      if (!isHeld) return;
      isHeld = false;
      letGo();
      this.#leases.next(this.#leases.value - 1);
    };
    const { client$, evicted$ } = entry;
    return { client$, evicted$, isWaiting: this.#waiting.has(entry), release };
  }

  /** Waits only for a client that closes at once, since whoever awaits it may be what holds the client. */
  async evict(key: string): Promise<void> {
    const entry = this.#current.get(key);
    if (!entry) return;
    this.#current.delete(key);
    entry.evict();
    if (entry.holders === 0) this.#rest(entry);
    if (this.#closing.has(entry)) await entry.closed;
  }

  stats(): PoolStats {
    const open = [...this.#admitted].filter((entry) => !this.#waiting.has(entry));
    const held = open.filter(({ holders, isBusy }) => holders > 0 || isBusy);
    return { open: open.length, held: held.length, closing: this.#closing.size };
  }

  /** Every call gives the same promise, and the shortest drain counts. */
  close(drainMs: number): Promise<void> {
    const isFirst = !this.#closed;
    this.#closed ??= new Promise<void>((resolve) => {
      const drained$ = this.#leases.pipe(filter((count) => count === 0));
      this.#drain = shortestDrain(drained$, (leftMs) => {
        // Calls that nobody waits for, such as durable ones, get the rest of the time.
        for (const entry of [...this.#waiting, ...this.#admitted]) this.#retire(entry, leftMs);
        resolve(this.#closings.settled());
      });
    });
    if (isFirst) this.#began.next();
    for (const entry of this.#closing) entry.hurry(drainMs);
    this.#drain?.(drainMs);
    return this.#closed;
  }

  /** Closes the longest idle clients until so many more fit, and tells whether they do. */
  #makeRoom(more: number): boolean {
    const isFull = () => this.#admitted.size + more > this.max;
    for (const entry of this.#idle) {
      if (!isFull()) break;
      this.#retireUnlessBusy(entry);
    }
    return !isFull();
  }

  #admit(key: string): PooledClient<Client> {
    const entry = new PooledClient<Client>(key);
    this.#current.set(key, entry);
    this.#admitted.add(entry);
    this.#waiting.add(entry);
    return entry;
  }

  /** Makes the clients that there is a place for. One that is closing still has its place. */
  #makeWaiting(): void {
    for (const entry of this.#waiting) {
      if (this.#admitted.size - this.#waiting.size + this.#closing.size >= this.max) return;
      this.#waiting.delete(entry);
      entry.make(this.create, () => this.#retire(entry));
    }
  }

  #hold(entry: PooledClient<Client>): () => void {
    entry.holders++;
    this.#idle.delete(entry);
    return () => --entry.holders === 0 && this.#rest(entry);
  }

  /** Holds a client for as long as it has a call in flight, and tells whether it has. */
  #holdIfBusy(entry: PooledClient<Client>): boolean {
    if (!entry.isBusy) return false;
    entry.onceIdle(this.#hold(entry));
    return true;
  }

  #rest(entry: PooledClient<Client>): void {
    if (!this.#admitted.has(entry) || this.#holdIfBusy(entry)) return;
    const isKept = this.#current.get(entry.key) === entry && !this.#waiting.has(entry);
    if (!isKept) return this.#retire(entry);
    entry.idleSince = now();
    this.#idle.add(entry);
    if (!this.#expiry) this.#expireNext();
    this.#makeRoom(0);
  }

  #expireNext(): void {
    const [first] = this.#idle;
    const dueAt = (first?.idleSince ?? 0) + this.idleMs;
    this.#expiry =
      first &&
      inBackgroundAfter(Math.max(0, Math.ceil(dueAt - now())), () => {
        for (const entry of this.#idle) {
          if (entry.idleSince + this.idleMs > Math.max(dueAt, now())) break;
          this.#retireUnlessBusy(entry);
        }
        this.#expireNext();
      });
  }

  /** A call may have begun while nobody held the client. */
  #retireUnlessBusy(entry: PooledClient<Client>): void {
    if (!this.#holdIfBusy(entry)) this.#retire(entry);
  }

  #retire(entry: PooledClient<Client>, drainMs = 0): void {
    if (!this.#admitted.delete(entry)) return;
    if (this.#current.get(entry.key) === entry) this.#current.delete(entry.key);
    this.#idle.delete(entry);
    if (this.#idle.size === 0) this.#expiry = void this.#expiry?.unsubscribe();
    if (!this.#waiting.delete(entry)) this.#closing.add(entry);
    const vacate = () => this.#closing.delete(entry) && this.#makeWaiting();
    this.#closings.add(entry.closed.then(vacate));
    entry.close(drainMs);
    if (entry.hasLetGo) vacate();
  }
}
