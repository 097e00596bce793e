import type {
  ClientCapabilities,
  CompleteResult,
  CreateMessageRequestParams,
  CreateMessageResult,
  ElicitRequestParams,
  ElicitResult,
  GetPromptResult,
  Implementation,
  InitializeResult,
  ListRootsResult,
  LoggingLevel,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
  Tool,
} from '@modelcontextprotocol/client';
import type { MonoTypeOperatorFunction, Observable, Subscription } from 'rxjs';
import type { LogEvent } from './events.js';
import type { EventBatch, EventRequest, EventType, Skill } from './extensions.js';
import type { Fault } from './fault.js';
import type { BeginRequest, SignInPage } from './signIn.js';
import type { InputRound, TaskHandle } from './stage.js';
import type { CallEvent, CallProgress, ToolContext } from './tool.js';

/** The lists that a server keeps, by the key under which it sends them. */
export interface ListItems {
  tools: Tool;
  resources: Resource;
  resourceTemplates: ResourceTemplateType;
  prompts: Prompt;
  skills: Skill;
  events: EventType;
}

/** One of a server's lists. */
export type ListKind = keyof ListItems;

/** The server capability that covers a list and its change notifications. */
export type ListCapability = 'tools' | 'resources' | 'prompts' | 'events';

/** A part of a list, without its malformed items. */
export interface Page<K extends ListKind> {
  readonly items: readonly ListItems[K][];
  readonly nextCursor?: string;
  /** How long the server says that the list stays good. */
  readonly ttlMs?: number;
}

/** The requests that have one answer and no more. */
export interface RequestResults {
  'resources/read': ReadResourceResult;
  'prompts/get': GetPromptResult;
  'completion/complete': CompleteResult;
}

/** Runs work in an async context that was captured earlier. */
export type InContext = <T>(work: () => T) => T;

/** The request of the connection's that a message is sent for. */
export interface Caller {
  /** For the connection's `headers` function. */
  readonly context: ToolContext | undefined;
  /** Runs work in the async context in which the request was made. */
  readonly inContext: InContext;
  /** Whose call it is, for a call whose questions go to its caller. */
  readonly askerKey?: string;
  /** Ends with the request. Its credentials are masked until then. */
  readonly life: Subscription;
  /** Stops the request's timeout, but not its `maxCallMs`, for as long as the source is subscribed. */
  expectSilence<T>(): MonoTypeOperatorFunction<T>;
  /** Makes this the request's error if its deadline passes while the source is subscribed. */
  onTimeoutFailWith<T>(error: Fault): MonoTypeOperatorFunction<T>;
}

/** One `tools/call` request. */
export interface ToolRequest {
  readonly definition: Tool;
  readonly args: object;
  readonly meta: Readonly<Record<string, unknown>> & { readonly progressToken: string | number };
  readonly caller: Caller;
  /** Given for a later round: the one that this request answers. */
  readonly round?: InputRound;
  /** Throws if the request may no longer be sent. A link that has had to wait asks again before it writes. */
  readonly confirm: () => void;
  /** Whether the user has already been sent to a URL for this call. */
  readonly hasVisited: boolean;
  /** How long a legacy server is asked to keep the call's task, if not the usual time. */
  readonly taskTtlMs?: number;
}

/** A call's result, as a session gives it. */
export type ResultEvent = Extract<CallEvent, { type: 'result' }>;

/** How a server answers a {@link ToolRequest}. */
export type ToolReply = ResultEvent | InputRound | TaskHandle;

/**
 * One handshake with one server, in either protocol era. Below this seam are promises and the wire;
 * above it, only Observables. Requests are cold, have no deadline, and fail with a `Fault`.
 */
export interface Session {
  readonly initializeResult: InitializeResult;
  /** The sign-in of `oauth()` that it was opened with. */
  readonly signInId?: string;
  /** Errors when the session can take no new request. Those in flight meet their own fate. */
  readonly lost$: Observable<never>;
  /** Emits when lists may have changed. */
  readonly changes$: Observable<ListCapability>;
  /** The first change of a list is acted on at once; those that follow it, no more often than this. */
  readonly changeGapMs?: number;
  /** Absent where a link cannot go silent. */
  readonly liveness?: {
    /** How many messages have come so far. */
    received(): number;
    /** Emits when the server shows a sign of life. */
    ping(): Observable<unknown>;
    /** Declares the link dead: the session is lost, and its open requests fail. */
    giveUp(why: Fault): void;
  };
  /** Checks a result against an output schema. It comes with the session, so that a page need not load it sooner. */
  checkOutput(schema: object, value: unknown): { mismatch?: string; skipped: readonly string[] };
  /** Whether a change of these lists would be heard of. */
  announces(capability: ListCapability): boolean;
  page<K extends ListKind>(kind: K, cursor: string | undefined): Observable<Page<K>>;
  /** Sends one request. Emits its progress, and then its reply. */
  call(request: ToolRequest): Observable<CallProgress | ToolReply>;
  /** Puts the questions of a round to the handlers, and emits the round with their answers. */
  answer(round: InputRound, caller: Caller): Observable<InputRound>;
  /** Emits a task's progress, and then its result. Unsubscribing leaves the task running. */
  followTask(task: TaskHandle, request: ToolRequest): Observable<CallEvent>;
  /** Asks the server to stop a task. The session does not end before it has had a moment for that. */
  cancelTask(task: TaskHandle, caller: Caller): void;
  /** Sends any other request. The results of {@link RequestResults} are checked. */
  request(
    method: string,
    params: Readonly<Record<string, unknown>>,
    caller: Caller,
  ): Observable<object>;
  /** Subscribes at the server. Emits when that is done, and whenever the resource may have changed. */
  watch(uri: string): Observable<unknown>;
  /** One poll for events, or one stream of them. A fake has none. */
  events?(request: EventRequest): Observable<EventBatch>;
  setLogLevel(level: LoggingLevel): Observable<unknown>;
  rootsChanged(): void;
}

/** The calls of one session, among which a question that names none has to find its own. */
export interface SessionCalls {
  /** The key that they were all made under, if there is one. */
  readonly soleKey: string | undefined;
  /** Whether any of them had a key. */
  readonly hasKeyedCalls: boolean;
  /** Absent for a session that has all of its connection's requests. */
  includes?(caller: Caller): boolean;
}

/** Where a server's question belongs, as far as that is known. */
export interface QuestionPlace {
  readonly caller?: Caller;
  /** Given for a question in a round of input or in a modern task. */
  readonly key?: string;
  /** Given in a session of one user's own. */
  readonly among?: SessionCalls;
}

/** What a server may ask of the client. */
export interface Answers {
  sampling(
    params: CreateMessageRequestParams,
    place: QuestionPlace,
  ): Observable<CreateMessageResult>;
  elicitation(params: ElicitRequestParams, place: QuestionPlace): Observable<ElicitResult>;
  roots(): Observable<ListRootsResult>;
}

/** The connection, as a session sees it. */
export interface SessionHost {
  readonly name: string;
  readonly clientInfo: Implementation;
  readonly capabilities: ClientCapabilities;
  /** Only those whose capability is advertised. */
  readonly answers: Partial<Answers>;
  log(event: LogEvent): void;
  stderr(line: string): void;
  warn(message: string): void;
  /** Warns, unless the connection has given this warning before. */
  warnOnce(message: string): void;
}

/** Makes sessions with one server. */
export interface Connector {
  /**
   * Emits one session, or fails to. Unsubscribing ends the session and fails its open requests
   * with `interrupted`.
   */
  open(host: SessionHost): Observable<Session>;
  /** Present where there is an `authProvider`. */
  readonly auth?: {
    /** Emits `undefined` if no sign-in is needed. */
    begin(request: BeginRequest, host: SessionHost): Observable<SignInPage | undefined>;
    finish(callback: URLSearchParams | string, host: SessionHost): Observable<unknown>;
    /** Emits whether anybody was signed in. */
    signOut(host: SessionHost): Observable<boolean>;
    /** Emits whether the storage has news since a sign-in was asked for. */
    mayProceed(): Observable<boolean>;
    /** Emits the id of the stored sign-in, at once and whenever any process changes it. Empty unless the storage has `watch`. */
    readonly signInId$: Observable<string | undefined>;
  };
}
