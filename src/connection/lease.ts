import { defer, EMPTY, filter, Observable, Subject, Subscription, take } from 'rxjs';
import { Fault } from '../model/fault.js';
import type {
  Connector,
  InContext,
  ListCapability,
  Session,
  SessionHost,
} from '../model/session.js';
import type { ConnectionInfo } from '../model/tool.js';
import { Freshness } from './freshness.js';

/** A session in use. Once retired it takes no new request, and it ends when its last one has. */
export class Lease {
  retired = false;
  /** Whether a request of the user's has been answered in it. */
  hasServed = false;
  /** Emits when a request has timed out or broken off, so that the link should be checked. */
  readonly pingRequests$ = new Subject<void>();
  readonly freshness = new Freshness();
  /** The open requests, by their numbers. */
  readonly #open = new Set<number>();
  readonly #settled = new Subject<number>();
  #requests = 0;
  /** The keys that its calls were made under, with `undefined` for a call without one. Two are enough to know. */
  readonly #keys: (string | undefined)[] = [];
  /** Whether any of its calls had a key. */
  hasKeyedCalls = false;

  constructor(
    readonly session: Session,
    readonly info: ConnectionInfo,
    private readonly life: Subscription,
  ) {}

  /** The key that all its calls were made under, if there is one. */
  get soleKey(): string | undefined {
    return this.#keys.length === 1 ? this.#keys[0] : undefined;
  }

  noteCallUnder(key: string | undefined): void {
    this.hasKeyedCalls ||= key !== undefined;
    if (this.#keys.length < 2 && !this.#keys.includes(key)) this.#keys.push(key);
  }

  /** Has a list fetched again in the background, if it is past its time and its changes are not announced. */
  refreshIfStale(list: ListCapability | 'called'): void {
    if (!this.session.announces(list === 'called' ? 'tools' : list))
      this.freshness.wants$.next(list);
  }

  /** Keeps the session open until the request ends. */
  keepOpenFor<T>(
    request: () => Observable<T>,
    inContext: InContext = (work) => work(),
  ): Observable<T> {
    return new Observable<T>((subscriber) => {
      const number = ++this.#requests;
      this.#open.add(number);
      try {
        inContext(() => request().subscribe(subscriber));
      } finally {
        // Added last, so that a request is cancelled before its session ends.
        subscriber.add(() => this.#release(number));
      }
    });
  }

  /** Completes when the requests that are open at subscription have ended. */
  drained(): Observable<unknown> {
    return defer(() => {
      const earlier = new Set(this.#open);
      const last = (request: number) => earlier.delete(request) && earlier.size === 0;
      return earlier.size === 0 ? EMPTY : this.#settled.pipe(filter(last), take(1));
    });
  }

  retire(): void {
    this.retired = true;
    const text = 'lost its session while fetching a list.';
    this.freshness.end(new Fault(this.info.name, 'connect', text, { notRun: true }));
    if (this.#open.size === 0) this.life.unsubscribe();
  }

  #release(request: number): void {
    this.#open.delete(request);
    if (this.#settled.observed) this.#settled.next(request);
    if (this.retired && this.#open.size === 0) this.life.unsubscribe();
  }
}

/** Opens a session. Unsubscribing retires it. */
export function openLease(
  connector: Connector,
  host: SessionHost,
  describe: (session: Session) => ConnectionInfo,
): Observable<Lease> {
  return new Observable<Lease>((subscriber) => {
    const life = new Subscription();
    let lease: Lease | undefined;
    subscriber.add(() => (lease ? lease.retire() : life.unsubscribe()));
    life.add(
      connector.open(host).subscribe({
        next: (session) => subscriber.next((lease = new Lease(session, describe(session), life))),
        error: (error: unknown) => subscriber.error(error),
      }),
    );
  });
}
