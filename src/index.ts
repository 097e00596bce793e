export type { McpAsyncClient, McpConnection, ToolCaller, ToolSource } from './client/asyncApi.js';
export type {
  ClientOptions,
  ConnectionConfig,
  ConnectionMap,
  ConnectionSettings,
  ConnectionSpec,
  CustomConnection,
  Customizer,
  FakeConnection,
  LiveConnections,
  RemoteConnection,
  SharedSettings,
  StdioConnection,
} from './client/options.js';
export type {
  McpSyncClient,
  SyncCallOptions,
  SyncConnection,
  SyncTool,
  SyncToolCaller,
  SyncToolSource,
} from './client/syncApi.js';
export type { Answer, Cancellation } from './core/answer.js';
export { McpClientError, type McpErrorCode } from './core/errors.js';
export type {
  CallProgressEvent,
  ClientStatus,
  ConnectionState,
  ConnectionStatus,
  LogEvent,
  McpEvent,
} from './core/events.js';
export { resultText } from './core/resultText.js';
export {
  TOOL_CONTEXT_MCP_EXCHANGE_KEY,
  type CallEvent,
  type CallOptions,
  type CallProgress,
  type ConnectionInfo,
  type McpTool,
  type MetaConverter,
  type PrefixGenerator,
  type RequestOptions,
  type ToolCall,
  type ToolContext,
  type ToolFilter,
  type ToolOperator,
} from './core/tool.js';
export { filterTools } from './operators/filterTools.js';
export { interceptCalls, type CallInterceptor } from './operators/interceptCalls.js';
export * from './operators/policies.js';
