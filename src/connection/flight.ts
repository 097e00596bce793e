import {
  defer,
  finalize,
  Subject,
  Subscription,
  type MonoTypeOperatorFunction,
  type Observable,
} from 'rxjs';
import type { CallRecord, InContext } from '../model/callRecord.js';
import { McpClientError } from '../model/errors.js';
import type { Fault } from '../model/fault.js';
import type { Caller } from '../model/session.js';
import type { RequestOptions, ToolContext } from '../model/tool.js';
import { captureContext } from './asyncContext.js';
import type { Connection } from './connection.js';
import type { Deadline, Limits } from './deadline.js';
import type { Lease } from './lease.js';

/** One request at one connection, from its subscription to its end, across sessions. */
export class Flight implements Caller, Limits {
  readonly context: ToolContext | undefined;
  readonly timeoutMs: number;
  readonly capMs: number;
  readonly waitedMs: number = 0;
  readonly inContext: InContext;
  /** The session that the request was last sent in. */
  lease: Lease | undefined;
  /** How many changes of the tools that session had announced by then. */
  announced = 0;
  /** Whether a server has the request. */
  isSent = false;
  deadline: Deadline | undefined;
  obstacle: Fault | undefined;
  /** The refusals for which a request without a record has been sent again. */
  resentFor: readonly string[] | undefined;
  #life: Subscription | undefined;
  #isOver = false;
  #cancelled: Subject<void> | undefined;

  /**
   * @param what - The request, as an error names it.
   * @param record - Given for a tool call.
   */
  constructor(
    readonly connection: Connection,
    readonly what: string,
    options: RequestOptions = {},
    readonly record?: CallRecord,
  ) {
    const { setup, name } = connection;
    const { timeoutMs = setup.requestTimeoutMs } = options;
    // The SDK calls it `timeout`, which must not be passed over in silence.
    if (typeof timeoutMs !== 'number' || !(timeoutMs > 0) || 'timeout' in options) {
      const message = 'Give the deadline as timeoutMs, a number above 0.';
      throw new McpClientError('config', message, { connection: name });
    }
    this.context = options.context;
    this.timeoutMs = timeoutMs;
    this.capMs = setup.maxCallMs;
    this.inContext = record ? (work) => record.inContext(work) : captureContext();
    // The wait for the catalog is charged once, and only to the caller's own deadline.
    if (record?.waitedMs && record.timeoutMs === timeoutMs) {
      this.waitedMs = record.waitedMs;
      record.waitedMs = 0;
    }
  }

  get life(): Subscription {
    return this.#isOver ? Subscription.EMPTY : (this.#life ??= new Subscription());
  }

  /** Emits if the request ends without an answer from its server. */
  get cancelled$(): Observable<void> {
    return (this.#cancelled ??= new Subject());
  }

  wasResentFor(refusal: string): boolean {
    return (this.record ?? this).resentFor?.includes(refusal) ?? false;
  }

  noteResend(refusal: string): void {
    const keeper = this.record ?? this;
    keeper.resentFor = [...(keeper.resentFor ?? []), refusal];
  }

  /** Notes that a server has the request, or that it provably has not run it after all. */
  markSent(isSent: boolean): void {
    if (isSent !== this.isSent) this.record?.countSend(isSent ? 1 : -1);
    this.record?.hold(!isSent);
    this.isSent = isSent;
  }

  pauseDuring<T>(): MonoTypeOperatorFunction<T> {
    return (source) =>
      defer(() => {
        this.deadline?.pause();
        return source.pipe(finalize(() => this.deadline?.resume()));
      });
  }

  end(answered: boolean): void {
    this.#isOver = true;
    this.deadline?.stop();
    this.#life?.unsubscribe();
    if (!answered) this.#cancelled?.next();
    else if (this.lease) this.lease.hasServed = true;
  }
}
