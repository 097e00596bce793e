import type { CreateMessageRequestParams, ElicitRequestParams } from '@modelcontextprotocol/client';
import type { Observable } from 'rxjs';
import type { Checkpoint, Stage } from './stage.js';
import type { CallInfo, CallOptions, McpTool, ToolCall, ToolIdentity } from './tool.js';
import type { Ran } from './errors.js';

/** A question for whoever has made a call. */
export type CallerQuestion = {
  /** The server's key for a question that it asks in a round of input or in a task, and so can be answered by any process. */
  readonly key?: string;
} & (
  | { readonly type: 'approval'; readonly call: ToolCall }
  | { readonly type: 'elicitation'; readonly params: ElicitRequestParams }
  | { readonly type: 'sampling'; readonly params: CreateMessageRequestParams }
);

/** Takes the questions that `askCaller` gets for a call: a durable call does, and so does the gateway. */
export interface Asker {
  /** Whose calls these are. A question that names no call goes only to a session's one key. */
  readonly key: string;
  /** Emits the answer. It completes without one if the call ends first. */
  ask(question: CallerQuestion): Observable<unknown>;
}

/** Whom a server's question is for, as far as that is known. */
export interface QuestionOrigin {
  readonly call: CallInfo | undefined;
  /** Given where a durable call or the gateway may take the question. */
  readonly askCaller: Asker['ask'] | undefined;
}

/** A stage, with the tool and the account that it belongs to. */
export interface Position<S extends Stage = Stage> extends ToolIdentity {
  readonly stage: S;
  /** The sign-in of `oauth()` under which the call was first sent. */
  readonly signInId?: string;
}

/** Keeps a durable call's progress in a storage. */
export interface Journal {
  /** Where an earlier run of the call has stopped. */
  readonly resumeFrom: Position<Checkpoint> | undefined;
  /** How long the call is kept, and so how long its task should be. */
  readonly keepMs: number;
  /** Whether the call is being cancelled. Nothing else cancels its task. */
  readonly isCancelled: boolean;
  /** Whether the call leaves this process unfinished, to go on later. */
  readonly isPaused: boolean;
  /** Told of the tool that the call has found, before any policy sees the call. What it gives is waited for. */
  found(tool: McpTool): Observable<never> | undefined;
  /** Emits once the storage says that this process sends the next request. Nothing is sent before. */
  claim(position: Position): Observable<unknown>;
  /** Saves any other position, in the background. */
  note(position: Position): void;
  /** Resolves when the end of this run has been saved, or has had its time. A client's `close()` waits for it. */
  saved(): Promise<unknown>;
}

/** The options with which rxmcp's own parts make calls. */
export interface OwnCallOptions extends CallOptions {
  /** The tool that the name stood for when it was chosen from a list. No other is called. */
  readonly meant?: ToolIdentity;
  /** Takes a name that may be an absent server's. Left out, a destructive tool's is refused. */
  readonly ambiguous?: 'allow';
  /** Gets the call when it begins. It tells at any time whether its tool has run. */
  readonly onStart?: (call: { readonly ran: Ran }) => void;
  readonly asker?: Asker;
  readonly journal?: Journal;
}

/** The key under which a handler's last argument has the function that puts its question to the caller. */
export const ASK_CALLER = Symbol('askCaller');
