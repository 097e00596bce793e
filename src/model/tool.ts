import type {
  CallToolResult,
  ClientCapabilities,
  Implementation,
  InitializeResult,
  Tool,
} from '@modelcontextprotocol/client';
import type { MonoTypeOperatorFunction, Observable } from 'rxjs';

/** What both sides of a connection said about themselves, in the same form for both protocol eras. */
export interface ConnectionInfo {
  /** The connection's key in `connections`. */
  readonly name: string;
  readonly clientInfo: Implementation;
  readonly clientCapabilities: ClientCapabilities;
  readonly initializeResult: InitializeResult;
}

/** One tool in a catalog. */
export interface McpTool {
  /** What callers and models see. */
  readonly name: string;
  /** As the server sent it. The server is always called with `definition.name`. */
  readonly definition: Tool;
  readonly connection: ConnectionInfo;
  /** A cold call: each subscription is one request, and unsubscribing cancels it. */
  readonly invoke: (args?: object, options?: InvokeOptions) => Observable<CallEvent>;
}

/** Whether a tool's server marks it as safe to run twice. */
export function isRepeatable({
  definition: { annotations },
}: Pick<McpTool, 'definition'>): boolean {
  return annotations?.readOnlyHint === true || annotations?.idempotentHint === true;
}

/** A policy over a stream of tool lists. */
export type ToolOperator = MonoTypeOperatorFunction<readonly McpTool[]>;

/** How far a call has come. */
export interface CallProgress {
  readonly type: 'progress';
  readonly progress: number;
  readonly total?: number;
  readonly message?: string;
  readonly progressToken: string | number;
}

/** What a call emits: any number of progress events, then its result. */
export type CallEvent = CallProgress | { readonly type: 'result'; readonly result: CallToolResult };

/** The caller's data for one call. Converters turn it into `_meta`; its `exchange` stays in the process. */
export type ToolContext = Readonly<Record<string, unknown>>;

/** The context key whose value never leaves the process. Per-user credentials go there. */
export const TOOL_CONTEXT_MCP_EXCHANGE_KEY = 'exchange';

/** Settings for one request. */
export interface RequestOptions {
  /** Seen as it is by interceptors and by a connection's `headers` function. */
  readonly context?: ToolContext;
  /** Replaces the connection's `requestTimeoutMs`. */
  readonly timeoutMs?: number;
  /** Aborting cancels the request at the server and fails it with `aborted`. */
  readonly signal?: AbortSignal;
}

/** Settings for one tool call. */
export interface CallOptions extends RequestOptions {
  /** Replaces the connection's `maxCallMs`. */
  readonly maxCallMs?: number;
  /** A model's id for the call. It shows in `calls$`, and in the `call` that handlers get. */
  readonly toolCallId?: string;
}

/** A call's options as an operator gets them. It must pass them on, all of them. */
export interface InvokeOptions extends CallOptions {
  /** The output of the converters that have run so far. `convertContext` sets it from `context`. */
  readonly meta?: Readonly<Record<string, unknown>>;
  /** The call itself. A connection refuses a call that has lost it. */
  readonly call?: CallInfo;
}

/** Says which call something belongs to. */
export interface CallInfo {
  /** The id in the call's events. */
  readonly callId: number;
  /** The model's id for the call, if it was made for one. */
  readonly toolCallId?: string;
  /** The tool's public name. */
  readonly tool: string;
  /** The context as the call's interceptors have left it, `exchange` included. */
  readonly context: ToolContext | undefined;
}

/** A call on its way through {@link interceptCalls}. */
export interface ToolCall {
  readonly tool: McpTool;
  readonly args: object;
  readonly options: InvokeOptions;
  /** The id in the call's events. Absent where an operator is used outside a client. */
  readonly callId?: number;
}

/** One tool of one server, whatever its public name is. */
export interface ToolIdentity {
  readonly connection: string;
  /** The name in the tool's definition. */
  readonly tool: string;
}

/** Which server's tool this is. */
export function identityOf({ connection, definition }: Omit<McpTool, 'invoke'>): ToolIdentity {
  return { connection: connection.name, tool: definition.name };
}

/** Whether a tool is this one. */
export function hasIdentity({ connection, definition }: McpTool, identity: ToolIdentity): boolean {
  return connection.name === identity.connection && definition.name === identity.tool;
}

/** Says whether a tool is listed. It sees the server's own tool name. */
export type ToolFilter = (connection: ConnectionInfo, tool: Tool) => boolean;

/** Gives a tool its public name. It sees the server's own tool name. */
export type PrefixGenerator = (connection: ConnectionInfo, tool: Tool) => string;

/** Turns a call's context, less its `exchange`, into `_meta`. */
export type MetaConverter = (context: ToolContext | undefined) => Record<string, unknown>;
