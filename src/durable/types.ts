import type { Observable } from 'rxjs';
import type { CallProgress, CallToolResult, CreateMessageRequestParams } from '../index.js';
import type { CreateMessageResult, ElicitRequestParams, ElicitResult } from '../index.js';
import type { McpErrorCode, Ran, StorageOptions, ToolContext } from '../index.js';

/** `waiting` is for a person. The last three are final. */
export type DurableState = 'running' | 'waiting' | 'done' | 'failed' | 'cancelled';

/** What a durable call waits for. Its `id` is unique within the call. */
export type DurableQuestion =
  | {
      readonly id: string;
      readonly type: 'approval';
      /** What is to be approved. Present only if an operator has made it differ from the call's `tool` and `args`. */
      readonly params?: { readonly tool: string; readonly args: object };
    }
  | { readonly id: string; readonly type: 'elicitation'; readonly params: ElicitRequestParams }
  | { readonly id: string; readonly type: 'sampling'; readonly params: CreateMessageRequestParams };

/** The answer to an approval, to an elicitation or to sampling. */
export type DurableAnswer = boolean | ElicitResult | CreateMessageResult;

/** Why a durable call has failed or was cancelled. */
export interface DurableError {
  readonly code: McpErrorCode;
  readonly message: string;
  readonly ran: Ran;
}

/** A durable call at one moment. It holds no context, and nothing with which another client could go on with it. */
export interface DurableCall {
  readonly id: string;
  /** The name that it was run by. */
  readonly tool: string;
  /** Absent until its tool has been found. */
  readonly connection?: string;
  readonly args: object;
  readonly state: DurableState;
  /** Those that have yet to be answered. */
  readonly questions: readonly DurableQuestion[];
  /** The latest, until the call has ended. */
  readonly progress?: Pick<CallProgress, 'progress' | 'total' | 'message'>;
  /** Present when it is `done`. A result with `isError` is a result. */
  readonly result?: CallToolResult;
  /** Present when it is `failed` or `cancelled`. */
  readonly error?: DurableError;
  /** In milliseconds since 1970. */
  readonly startedAt: number;
  /** In milliseconds since 1970. */
  readonly updatedAt: number;
}

/** The options of {@link durableCalls}. */
export interface DurableCallsOptions extends StorageOptions {
  /** The context of each call. Its `exchange` is never stored, so give it here for a call to go on in this process. */
  readonly context?: ToolContext;
  /**
   * How long a call is kept after its last change.
   * @defaultValue 7 days
   */
  readonly keepMs?: number;
}

/** The options of one `run`. */
export interface RunOptions {
  /** Makes `run` safe to repeat: if a call has this id, it is joined. Left out, a random one is made. */
  readonly id?: string;
  /** Added to the `context` option. */
  readonly context?: ToolContext;
}

/**
 * One key's durable calls. The methods give cold Observables of a call's states, which complete when
 * it has ended. Unsubscribing only stops watching.
 */
export interface DurableCalls {
  /** Starts a call, or joins the one with this id. The same id with another tool or other arguments is `invalid-arguments`. */
  run(name: string, args?: object, options?: RunOptions): Observable<DurableCall>;
  /** Joins a call, and goes on with it if no process does. An id that this key does not have is `unknown-call`. */
  follow(id: string): Observable<DurableCall>;
  /** Records an answer and joins the call. One that does not fit is `invalid-arguments`. A second answer changes nothing. */
  answer(id: string, questionId: string, value: DurableAnswer): Observable<DurableCall>;
  /** Cancels a call, also at its server, and joins it. */
  cancel(id: string): Observable<DurableCall>;
  /** This key's calls, oldest first: at once, and after each change. It runs none of them. */
  readonly list$: Observable<readonly DurableCall[]>;
}

/** {@link DurableCalls}, as promises. Each resolves when its call waits for a person or has ended. */
export interface SyncDurableCalls {
  /** The streams that this facade awaits. */
  readonly async: DurableCalls;
  /** See {@link DurableCalls.run}. */
  run(name: string, args?: object, options?: RunOptions): Promise<DurableCall>;
  /** See {@link DurableCalls.follow}. */
  follow(id: string): Promise<DurableCall>;
  /** See {@link DurableCalls.answer}. */
  answer(id: string, questionId: string, value: DurableAnswer): Promise<DurableCall>;
  /** See {@link DurableCalls.cancel}. */
  cancel(id: string): Promise<DurableCall>;
  /** This key's calls, oldest first. */
  list(): Promise<readonly DurableCall[]>;
}
