import { concatMap, first, map, Observable, timer, type Subscriber } from 'rxjs';
import { abortOn } from '../core/abortOn.js';
import { IN_CONTEXT, WAITED_MS, type CarriedOptions } from '../core/carried.js';
import { hasCode, McpClientError } from '../core/errors.js';
import { Fault } from '../core/fault.js';
import type { Connection } from './connection.js';
import { Deadline } from './deadline.js';
import type { Lease } from './lease.js';
import type { Snapshot } from './snapshot.js';

/** A server that keeps rejecting a request's session has some other quarrel with it. */
const MAX_RENEWALS = 3;
/** For a link that refuses a request just before it is seen to have closed. */
const RESEND_MS = 50;

/** The session to use, or nothing while there is one to wait for. Throws if there will be none. */
function usable({ state, lease, error }: Snapshot): Lease | undefined {
  if (error && (state === 'failed' || state === 'closed')) throw error;
  return lease?.retired ? undefined : lease;
}

/**
 * One request's way through sessions, under one deadline. Every call passes here, and each operator
 * would cost it a microsecond, so the straight path is a single subscriber.
 */
class Delivery<T> {
  readonly #deadline: Deadline;
  #renewals = 0;

  constructor(
    private readonly connection: Connection,
    what: string,
    private readonly run: (lease: Lease) => Observable<T>,
    private readonly options: CarriedOptions,
    private readonly subscriber: Subscriber<T>,
  ) {
    const limits = connection.limits(what, options.timeoutMs, options[WAITED_MS]);
    this.#deadline = new Deadline(connection.clock, limits, this.#fail);
    subscriber.add(this.#deadline);
  }

  start(): void {
    const lease = usable(this.connection.snapshot);
    if (lease) this.#send(lease);
    else this.#sendOn(this.#nextLease());
  }

  readonly #fail = (error: unknown): void => {
    if (hasCode(error, 'timeout') || hasCode(error, 'interrupted')) {
      this.subscriber.add(() => this.connection.snapshot.lease?.doubts.next());
    }
    this.subscriber.error(error);
  };

  #nextLease(): Observable<Lease> {
    return this.connection.snapshot$.pipe(map(usable), first(Boolean));
  }

  #sendOn(lease$: Observable<Lease>): void {
    this.subscriber.add(
      lease$.subscribe({ next: (lease) => this.#send(lease), error: this.#fail }),
    );
  }

  #send(lease: Lease): void {
    const { subscriber } = this;
    const send = () =>
      lease
        .use(() => this.run(lease))
        .subscribe({
          next: (value) => {
            this.#deadline.restart();
            subscriber.next(value);
          },
          error: (error: unknown) => this.#resendOrFail(error, lease),
          complete: () => subscriber.complete(),
        });
    subscriber.add(this.options[IN_CONTEXT]?.(send) ?? send());
  }

  #resendOrFail(error: unknown, lease: Lease): void {
    const { notRun, expired } = Fault.traitsOf(error);
    if (!notRun || (expired && ++this.#renewals > MAX_RENEWALS)) return this.#fail(error);
    const next$ = this.#nextLease();
    this.#sendOn(lease.retired ? next$ : timer(RESEND_MS).pipe(concatMap(() => next$)));
  }
}

/**
 * Sends a request on the connection's session, within its deadline. It waits for a server that is
 * not ready, and is sent again only when it provably did not run.
 */
export function request<T>(
  connection: Connection,
  what: string,
  run: (lease: Lease) => Observable<T>,
  options: CarriedOptions = {},
): Observable<T> {
  return new Observable<T>((subscriber) => {
    const { timeoutMs = 1 } = options;
    // The SDK calls it `timeout`, which must not be passed over in silence.
    if (typeof timeoutMs !== 'number' || !(timeoutMs > 0) || 'timeout' in options) {
      throw new McpClientError('config', 'Give the deadline as timeoutMs, a number above 0.', {
        connection: connection.name,
      });
    }
    connection.start();
    new Delivery(connection, what, run, options, subscriber).start();
  }).pipe(abortOn(options.signal, connection.name));
}
