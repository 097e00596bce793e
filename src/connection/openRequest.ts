import { Subscription, tap, type MonoTypeOperatorFunction } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Asker, OwnCallOptions } from '../model/ownCalls.js';
import type { Caller, InContext } from '../model/session.js';
import type { CallInfo, ToolContext } from '../model/tool.js';
import { captureContext } from './asyncContext.js';
import { Deadline, type Limit } from './deadline.js';
import type { Setup } from './setup.js';

/** The connection that a request is made on. */
interface Owner {
  readonly name: string;
  readonly setup: Setup;
  readonly snapshot: { readonly state: string; readonly error?: McpClientError };
}

/** The tool call that a request is made for. */
export interface RequestingCall {
  readonly info: CallInfo;
  readonly asker: Asker | undefined;
  readonly inContext: InContext;
  /** How much of this timeout the call has spent on waiting for the catalog. */
  spentOf(timeoutMs: number): number;
}

const isDuration = (ms: unknown) => typeof ms === 'number' && ms > 0;

/** One request at one connection, from its subscription to its end: whom it is for, and its deadline. */
export class OpenRequest implements Caller {
  readonly context: ToolContext | undefined;
  readonly inContext: InContext;
  readonly deadline: Deadline;
  /** Who takes its questions for `askCaller`. */
  readonly asker: Asker | undefined;
  #life: Subscription | undefined;
  #timeoutError: Fault | undefined;

  /** @param what - The request, as an error names it. */
  constructor(
    private readonly owner: Owner,
    readonly what: string,
    options: OwnCallOptions = {},
    readonly call?: RequestingCall,
  ) {
    const { setup, name: connection } = owner;
    const { timeoutMs = setup.requestTimeoutMs, maxCallMs: capMs = setup.maxCallMs } = options;
    // The SDK calls it `timeout`, which must not be passed over in silence.
    if (!isDuration(timeoutMs) || 'timeout' in options) {
      const message = 'Give the deadline as timeoutMs, a number above 0.';
      throw new McpClientError('config', message, { connection });
    }
    if (!isDuration(capMs))
      throw new McpClientError('config', 'maxCallMs must be a number above 0.', { connection });
    this.context = options.context;
    this.asker = call?.asker ?? options.asker;
    this.inContext = call?.inContext ?? captureContext();
    const limits = { timeoutMs, capMs, waitedMs: call?.spentOf(timeoutMs) ?? 0 };
    this.deadline = new Deadline(limits, (limit) => this.#timeoutError ?? this.#timedOut(limit));
  }

  get askerKey(): string | undefined {
    return this.asker?.key;
  }

  get life(): Subscription {
    return (this.#life ??= new Subscription());
  }

  expectSilence<T>(): MonoTypeOperatorFunction<T> {
    return this.pausing('timeout');
  }

  /** Stops one limit of the deadline, or both, for as long as the source is subscribed. */
  pausing<T>(only?: Limit): MonoTypeOperatorFunction<T> {
    const { deadline } = this;
    return tap({ subscribe: () => deadline.pause(only), finalize: () => deadline.resume(only) });
  }

  onTimeoutFailWith<T>(error: Fault): MonoTypeOperatorFunction<T> {
    return tap({
      subscribe: () => (this.#timeoutError = error),
      finalize: () => (this.#timeoutError = undefined),
    });
  }

  end(): void {
    (this.#life ??= Subscription.EMPTY).unsubscribe();
  }

  /** The error for a limit that has passed. It says what to do about it. */
  #timedOut(limit: Limit): Fault {
    const { what, owner } = this;
    const { timeoutMs, capMs } = this.deadline.limits;
    const { state, error: cause } = owner.snapshot;
    if (limit === 'cap')
      return new Fault(
        owner.name,
        'timeout',
        `did not finish ${what} within maxCallMs, ${capMs} ms.`,
      );
    const advice =
      state === 'ready' || !cause
        ? 'Raise requestTimeoutMs or timeoutMs if it needs longer.'
        : `It is ${state}. ${cause.message}`;
    const text = `did not answer ${what} within ${timeoutMs} ms. ${advice}`;
    return new Fault(owner.name, 'timeout', text, { cause });
  }
}
