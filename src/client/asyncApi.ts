import type {
  CompleteRequestParams,
  CompleteResult,
  GetPromptResult,
  LoggingLevel,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
  Root,
} from '@modelcontextprotocol/client';
import type { Observable } from 'rxjs';
import type {
  CallProgressEvent,
  ClientStatus,
  EndedCall,
  LogEvent,
  McpEvent,
} from '../model/events.js';
import type { EventType, ServerEvent, Skill, WatchEventsOptions } from '../model/extensions.js';
import type { BeginAuthOptions, SignInPage } from '../model/signIn.js';
import type {
  CallOptions,
  ConnectionInfo,
  McpTool,
  RequestOptions,
  ToolOperator,
} from '../model/tool.js';
import type { CloseOptions } from './options.js';
import type { ToolCallbackProvider } from './toolCallbackApi.js';
import type { ToolEvent, ToolName, ToolParameters, ToolResult } from './typedTools.js';

/**
 * A live list of tools, and calls by name.
 *
 * @typeParam Tools - The interface that `rxmcp types` writes. It types names, arguments and `structuredContent`.
 */
export interface ToolCaller<Tools = unknown> {
  /** Replays the present list, and completes on `close()`. */
  readonly tools$: Observable<readonly McpTool[]>;
  /** A cold call that emits the result. A result with `isError` is a result. */
  callTool<Name extends ToolName<Tools>>(
    name: Name,
    ...rest: ToolParameters<Tools, Name, CallOptions>
  ): Observable<ToolResult<Tools, Name>>;
  /** A cold call that emits its progress, then its result. */
  streamTool<Name extends ToolName<Tools>>(
    name: Name,
    ...rest: ToolParameters<Tools, Name, CallOptions>
  ): Observable<ToolEvent<Tools, Name>>;
}

/** A catalog: an async client's, or a view's. */
export interface ToolSource<Tools = unknown> extends ToolCaller<Tools> {
  /** Absent with `toolCallbacks: false`. */
  readonly toolCallbackProvider?: ToolCallbackProvider;
  /** The client's connections. It replays, and completes on `close()`. A view's has no warnings, and quotes no server. */
  readonly status$: Observable<ClientStatus>;
  /** On a client, all that happens; on a view, only the calls made through it. It does not replay. */
  readonly events$: Observable<McpEvent>;
  /** A subset of these tools on the same connections, with nothing to close. Its operators keep their state from its first use on. */
  view(...operators: ToolOperator[]): ToolSource<Tools>;
}

/**
 * One server. Its tools are those of the client's `tools$`, under the server's own names.
 *
 * @remarks
 * Requests are cold. The commands (`setRoots`, `setLogLevel`, `refresh`, `reconnect`, `beginAuth`,
 * `finishAuth`, `signOut`) act at once; subscribe only if you want their outcome.
 */
export interface McpConnection extends ToolCaller {
  readonly name: string;
  /** The latest handshake, once there has been one. */
  readonly info$: Observable<ConnectionInfo>;
  /** Live while subscribed. Empty if the server has no resources or is down. */
  readonly resources$: Observable<readonly Resource[]>;
  /** Live while subscribed. Empty if the server has no resources or is down. */
  readonly resourceTemplates$: Observable<readonly ResourceTemplateType[]>;
  /** Live while subscribed. Empty if the server has no prompts or is down. */
  readonly prompts$: Observable<readonly Prompt[]>;
  /** Live while subscribed. Empty if the server has no skills or is down. `rxmcp/content` reads their files and checks them. */
  readonly skills$: Observable<readonly Skill[]>;
  /** Live while subscribed. Empty if the server has no events or is down. */
  readonly eventTypes$: Observable<readonly EventType[]>;
  /** The roots that this server is given. */
  readonly roots$: Observable<readonly Root[]>;
  /** Reads a resource once. */
  readResource(uri: string, options?: RequestOptions): Observable<ReadResourceResult>;
  /** Emits the contents now, after each update and after each reconnect. The last unsubscribe ends the subscription at the server. It completes when the connection is removed. */
  watchResource(uri: string): Observable<ReadResourceResult>;
  /**
   * Emits the server's events of one type, each once, and a gap where some may have been missed. It
   * resumes after a reconnect, and completes when the connection is removed.
   *
   * @experimental The extension `io.modelcontextprotocol/events` may still change.
   */
  watchEvents(type: string, args?: object, options?: WatchEventsOptions): Observable<ServerEvent>;
  /** Has the server fill in one of its prompts. */
  getPrompt(
    name: string,
    args?: Readonly<Record<string, string>>,
    options?: RequestOptions,
  ): Observable<GetPromptResult>;
  /** Suggests values for an argument of a prompt or a resource template. */
  complete(params: CompleteRequestParams, options?: RequestOptions): Observable<CompleteResult>;
  /** Sends any method, such as one of an extension, and emits its result unchecked. It refuses `tools/call`, which must pass the policies. */
  request(
    method: string,
    params?: object,
    options?: RequestOptions,
  ): Observable<Record<string, unknown>>;
  /** Fetches the lists again. The outcome is that of the list of tools. */
  refresh(): Observable<void>;
  /** Replaces this server's roots. The connection must have been given `roots`, if only `[]`. */
  setRoots(roots: readonly Root[]): Observable<void>;
  /** Sets the least severe log messages wanted, now and after reconnects. */
  setLogLevel(level: LoggingLevel): Observable<void>;
  /** Connects anew, from any state. The outcome is that of the first attempt. */
  reconnect(): Observable<void>;
  /** Connects anew, and emits the page where the user of an `oauth()` provider signs in, or `undefined` if there is no need. */
  beginAuth(options?: BeginAuthOptions): Observable<SignInPage | undefined>;
  /** Finishes an interactive OAuth flow with the callback's query, or its code alone, then reconnects. */
  finishAuth(callback: URLSearchParams | string): Observable<void>;
  /** Forgets and revokes the tokens of an `oauth()` provider, and emits whether there were any. The connection then waits for a new sign-in. */
  signOut(): Observable<boolean>;
}

/** The async facade: everything is an Observable. */
export interface McpAsyncClient<Tools = unknown> extends ToolSource<Tools>, AsyncDisposable {
  readonly type: 'ASYNC';
  /** How long a first list waits for slow servers: the option of this name, or its default. */
  readonly startupWaitMs: number;
  /** All servers' tools before any filter, name or operator: the only way around policy. */
  readonly discoveredTools$: Observable<readonly McpTool[]>;
  /** One record for each call that has ended, in any view, refused ones included. It does not replay. */
  readonly calls$: Observable<EndedCall>;
  /** The `log` events. */
  readonly logs$: Observable<LogEvent>;
  /** The `progress` events of all calls. */
  readonly progress$: Observable<CallProgressEvent>;
  /** One server. Its requests fail with `config` while there is no connection of this name. */
  connection(name: string): McpConnection;
  /** Resolves when every connection is ready, asleep or cached, and the catalog stands; rejects as soon as one fails to come up. */
  ready(): Promise<void>;
  /** Refuses new calls, fails those still in flight after `drainMs` with `closed`, and resolves when all sessions and child processes have ended. */
  close(options?: CloseOptions): Promise<void>;
}
