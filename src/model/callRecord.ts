import { Observable } from 'rxjs';
import type { CallEvent, CallInfo, CallOptions, McpTool, ToolContext } from './tool.js';

/** Runs work in an async context that was captured earlier. */
export type InContext = <T>(work: () => T) => T;

/**
 * Asks the call's catalog whether the call may go on. It throws if the tool has left or changed.
 *
 * @param isCurrent - False where the server's tool is no longer the one that the policies saw.
 * @returns False if the catalog has yet to catch up with that.
 */
export type Judge = (isCurrent: boolean) => boolean;

/** The call whose tool is being subscribed to at this moment. */
let subscribing: CallRecord | undefined;
/** How many calls have been sent after an operator had dropped their record. */
let unrecordedSends = 0;

/** What is known about one call. It travels from the caller to the connection as `options.call`. */
export class CallRecord implements CallInfo {
  /** Given when the call has found its tool. */
  callId = 0;
  /** The caller's own deadline, and how much of it went on waiting for the catalog. */
  readonly timeoutMs: number | undefined;
  waitedMs = 0;
  readonly context: ToolContext | undefined;
  /** The refusals for which the call has been sent again. Each counts once. */
  resentFor: readonly string[] | undefined;

  /** Whether it has become a call of another source, with a record of its own. */
  wasPassedOn = false;
  /** For a call through merged sources: the client that counts it among its own calls in flight. */
  admittedBy: object | undefined;
  /** The error that it has ended with. */
  failure: { readonly error: unknown } | undefined;

  #held = false;
  /** How often it has gone through its policies again, and how often its outer call had when it began. */
  #passes = 0;
  readonly #outerPasses: number;
  #sends = 0;
  #judge: Judge | undefined;
  readonly #unrecordedBefore = unrecordedSends;
  readonly #inContext: InContext;
  /** The call that made this one: one through merged sources, or through a tool search. */
  readonly #outer: CallRecord | undefined;

  constructor(
    public tool: string,
    { context, timeoutMs, call }: CallOptions,
    inContext: InContext,
  ) {
    this.context = context;
    this.timeoutMs = timeoutMs;
    this.#inContext = inContext;
    this.#outer = call instanceof CallRecord ? call : undefined;
    this.#outerPasses = this.#outer ? this.#outer.#passes : 0;
    if (this.#outer) this.#outer.wasPassedOn = true;
  }

  /** The record in a call's options. One that an operator has just dropped is restored. */
  static of({ call }: CallOptions): CallRecord | undefined {
    return call instanceof CallRecord ? call : subscribing;
  }

  /** Notes that a call without a record was sent. It could be any of those in flight. */
  static noteUnrecordedSend(): void {
    unrecordedSends++;
  }

  /** Whether an interceptor or a connection is known to be keeping the call back. */
  get isHeld(): boolean {
    return this.#held && this.#unrecordedBefore === unrecordedSends;
  }

  /** Whether a server may have run the call. */
  get wasSent(): boolean {
    return this.#sends > 0;
  }

  /** Whether its outer call has started over, and so will make another in its place. */
  get isSuperseded(): boolean {
    const outer = this.#outer;
    return outer !== undefined && (outer.#passes !== this.#outerPasses || outer.isSuperseded);
  }

  /** The error with which an outer call has ended this one. */
  get outerFailure(): CallRecord['failure'] {
    return this.#outer?.failure ?? this.#outer?.outerFailure;
  }

  isAdmittedBy(client: object): boolean {
    return this.admittedBy === client || (this.#outer?.isAdmittedBy(client) ?? false);
  }

  /** Notes that it goes through its policies again. */
  startOver(): void {
    this.#passes++;
    this.wasPassedOn = false;
  }

  /** Runs work in the caller's async context. */
  inContext<T>(work: () => T): T {
    return this.#inContext(work);
  }

  /** Passes the call on to a tool. */
  invoke(tool: McpTool, args: object | undefined, options: CallOptions): Observable<CallEvent> {
    return new Observable((subscriber) => {
      const before = subscribing;
      // eslint-disable-next-line @typescript-eslint/no-this-alias -- See `CallRecord.of`.
      subscribing = this;
      try {
        this.hold(false);
        return tool.invoke(args, { ...options, call: this }).subscribe(subscriber);
      } finally {
        subscribing = before;
      }
    });
  }

  hold(held: boolean): void {
    this.#held = held;
    this.#outer?.hold(held);
  }

  /** Counts a sending, or with -1 takes back one that provably did not run. */
  countSend(change: 1 | -1): void {
    this.#sends += change;
    this.#outer?.countSend(change);
  }

  judgeWith(judge: Judge): void {
    this.#judge = judge;
  }

  /** See {@link Judge}. */
  confirm(isCurrent: boolean): boolean {
    return (this.#judge?.(isCurrent) ?? true) && (this.#outer?.confirm(true) ?? true);
  }

  /** Keeps the record out of the JSON of a call's options, which may serve as a cache key. */
  toJSON(): undefined {
    return undefined;
  }
}
