import type {
  CallToolResult,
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
import type { ClientStatus } from '../model/events.js';
import type { EventType, ServerEvent, Skill, WatchEventsOptions } from '../model/extensions.js';
import type { BeginAuthOptions, SignInPage } from '../model/signIn.js';
import type {
  CallOptions,
  CallProgress,
  ConnectionInfo,
  McpTool,
  RequestOptions,
  ToolOperator,
} from '../model/tool.js';
import type { McpAsyncClient, McpConnection, ToolSource } from './asyncApi.js';
import type { CloseOptions } from './options.js';
import type { SyncToolCallbackProvider } from './toolCallbackApi.js';
import type { ToolName, ToolParameters, ToolResult } from './typedTools.js';

/** Settings for one call on the sync facade. */
export interface SyncCallOptions extends CallOptions {
  /** Called for each progress event, all before the result. */
  readonly onProgress?: (progress: CallProgress) => void;
}

/** A {@link McpTool} that is called for a promise. */
export interface SyncTool extends Omit<McpTool, 'invoke'> {
  /** Calls this tool. A result with `isError` is a result. */
  call(args?: object, options?: SyncCallOptions): Promise<CallToolResult>;
}

/** A {@link ToolCaller}, as promises. */
export interface SyncToolCaller<Tools = unknown> {
  /** The present list. It waits for the first catalog. */
  tools(): Promise<readonly SyncTool[]>;
  /** Calls a tool by name. A result with `isError` is a result. */
  callTool<Name extends ToolName<Tools>>(
    name: Name,
    ...rest: ToolParameters<Tools, Name, SyncCallOptions>
  ): Promise<ToolResult<Tools, Name>>;
}

/** A {@link ToolSource}, as promises. */
export interface SyncToolSource<Tools = unknown> extends SyncToolCaller<Tools> {
  /** The streams that this facade awaits. */
  readonly async: ToolSource<Tools>;
  /** Absent with `toolCallbacks: false`. */
  readonly toolCallbackProvider?: SyncToolCallbackProvider;
  /** Each connection's status at this moment. A view's has no warnings, and quotes no server. */
  status(): ClientStatus;
  /** A subset of these tools on the same connections, with nothing to close. */
  view(...operators: ToolOperator[]): SyncToolSource<Tools>;
}

/** A {@link McpConnection}, as promises. */
export interface SyncConnection extends SyncToolCaller {
  readonly name: string;
  /** The same connection, as Observables. */
  readonly async: McpConnection;
  /** The latest handshake. It waits for the first. */
  info(): Promise<ConnectionInfo>;
  /** The present value of {@link McpConnection.resources$}. */
  resources(): Promise<readonly Resource[]>;
  /** The present value of {@link McpConnection.resourceTemplates$}. */
  resourceTemplates(): Promise<readonly ResourceTemplateType[]>;
  /** The present value of {@link McpConnection.prompts$}. */
  prompts(): Promise<readonly Prompt[]>;
  /** The present value of {@link McpConnection.skills$}. */
  skills(): Promise<readonly Skill[]>;
  /** The present value of {@link McpConnection.eventTypes$}. */
  eventTypes(): Promise<readonly EventType[]>;
  /** The present value of {@link McpConnection.roots$}. */
  roots(): Promise<readonly Root[]>;
  /** See {@link McpConnection.readResource}. */
  readResource(uri: string, options?: RequestOptions): Promise<ReadResourceResult>;
  /** Calls `listener` with the contents, now and after each update. Resolves when `signal` aborts, the connection is removed or the client closes. */
  watchResource(
    uri: string,
    listener: (contents: ReadResourceResult) => void,
    options?: { readonly signal?: AbortSignal },
  ): Promise<void>;
  /** Calls `listener` with each value of {@link McpConnection.watchEvents}. It resolves as `watchResource` does. */
  watchEvents(
    type: string,
    args: object | undefined,
    listener: (event: ServerEvent) => void,
    options?: WatchEventsOptions & { readonly signal?: AbortSignal },
  ): Promise<void>;
  /** See {@link McpConnection.getPrompt}. */
  getPrompt(
    name: string,
    args?: Readonly<Record<string, string>>,
    options?: RequestOptions,
  ): Promise<GetPromptResult>;
  /** See {@link McpConnection.complete}. */
  complete(params: CompleteRequestParams, options?: RequestOptions): Promise<CompleteResult>;
  /** See {@link McpConnection.request}. */
  request(
    method: string,
    params?: object,
    options?: RequestOptions,
  ): Promise<Record<string, unknown>>;
  /** See {@link McpConnection.refresh}. */
  refresh(): Promise<void>;
  /** See {@link McpConnection.signOut}. */
  signOut(): Promise<boolean>;
  /** See {@link McpConnection.setRoots}. */
  setRoots(roots: readonly Root[]): Promise<void>;
  /** See {@link McpConnection.setLogLevel}. */
  setLogLevel(level: LoggingLevel): Promise<void>;
  /** See {@link McpConnection.reconnect}. */
  reconnect(): Promise<void>;
  /** See {@link McpConnection.beginAuth}. */
  beginAuth(options?: BeginAuthOptions): Promise<SignInPage | undefined>;
  /** See {@link McpConnection.finishAuth}. */
  finishAuth(callback: URLSearchParams | string): Promise<void>;
}

/** The sync facade: it awaits the async one's pipelines. */
export interface McpSyncClient<Tools = unknown> extends SyncToolSource<Tools>, AsyncDisposable {
  readonly type: 'SYNC';
  readonly async: McpAsyncClient<Tools>;
  /** See {@link McpAsyncClient.connection}. */
  connection(name: string): SyncConnection;
  /** See {@link McpAsyncClient.ready}. */
  ready(): Promise<void>;
  /** See {@link McpAsyncClient.close}. */
  close(options?: CloseOptions): Promise<void>;
}
