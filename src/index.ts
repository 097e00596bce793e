/**
 * The clients, the operators and the handlers.
 *
 * @module rxmcp
 */
export type {
  CallToolResult,
  CompleteRequestParams,
  CompleteResult,
  ContentBlock,
  CreateMessageRequestParams,
  CreateMessageResult,
  ElicitRequestParams,
  ElicitResult,
  GetPromptResult,
  LoggingLevel,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
  Root,
  Tool,
  Transport,
} from '@modelcontextprotocol/client';
export type { McpAsyncClient, McpConnection, ToolCaller, ToolSource } from './client/asyncApi.js';
export { createAsyncClient } from './client/createAsyncClient.js';
export { createClient } from './client/createClient.js';
export { createSyncClient } from './client/createSyncClient.js';
export { mergeSources } from './client/mergeSources.js';
export type {
  ClientOptions,
  CloseOptions,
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
export type { TracedMessage } from './session/settings.js';
export type {
  McpSyncClient,
  SyncCallOptions,
  SyncConnection,
  SyncTool,
  SyncToolCaller,
  SyncToolSource,
} from './client/syncApi.js';
export type {
  SyncToolCallback,
  SyncToolCallbackProvider,
  ToolCallback,
  ToolCallbackProvider,
  ToolDefinition,
} from './client/toolCallbackApi.js';
export type { ToolEvent, ToolName, ToolParameters, ToolResult } from './client/typedTools.js';
export type { ReconnectOptions } from './connection/reconnectPolicy.js';
export type { Answer, Cancellation } from './rx/answer.js';
export { McpClientError, type McpErrorCode, type Ran } from './model/errors.js';
export type {
  CallOutcome,
  CallProgressEvent,
  ClientStatus,
  ConnectionState,
  ConnectionStatus,
  EndedCall,
  LogEvent,
  McpEvent,
} from './model/events.js';
export type { EventType, ServerEvent, Skill, WatchEventsOptions } from './model/extensions.js';
export { resultText } from './model/resultText.js';
export type { BeginAuthOptions, SignInPage } from './model/signIn.js';
export type { KeyValueStorage, StorageOptions } from './model/storage.js';
export {
  TOOL_CONTEXT_MCP_EXCHANGE_KEY,
  type CallEvent,
  type CallInfo,
  type CallOptions,
  type CallProgress,
  type ConnectionInfo,
  type InvokeOptions,
  type McpTool,
  type MetaConverter,
  type PrefixGenerator,
  type RequestOptions,
  type ToolCall,
  type ToolContext,
  type ToolFilter,
  type ToolOperator,
} from './model/tool.js';
export {
  McpElicitation,
  McpLogging,
  McpProgress,
  McpPromptListChanged,
  McpResourceListChanged,
  McpSampling,
  McpToolListChanged,
} from './handlers/decorators.js';
export {
  onElicitation,
  onLogging,
  onProgress,
  onPromptListChanged,
  onResourceListChanged,
  onSampling,
  onToolListChanged,
} from './handlers/functions.js';
export type {
  HandlerFunction,
  HandlerFunctions,
  HandlerOptions,
  McpHandler,
} from './handlers/handler.js';
export type { HandlerDecorator } from './handlers/marks.js';
export { convertContext } from './operators/convertContext.js';
export {
  addEntries,
  defaultConverter,
  dropSecrets,
  mapKeys,
  mapValues,
  noOpConverter,
  pickKeys,
} from './operators/converters.js';
export { decodeResult, type Decoded, type ResultCodec } from './operators/decodeResult.js';
export { filterTools } from './operators/filterTools.js';
export { interceptCalls, type CallInterceptor } from './operators/interceptCalls.js';
export { limitConcurrency, type LimitConcurrencyOptions } from './operators/limitConcurrency.js';
export { limitResult, type LimitResultOptions } from './operators/limitResult.js';
export { localTool, type LocalCall, type LocalToolOptions } from './operators/localTool.js';
export { pinTools, type PinToolsOptions, type ToolChange } from './operators/pinTools.js';
export { mapTools, type ToolMapper } from './operators/mapTools.js';
export { portableNames } from './operators/portableNames.js';
export { portableSchemas } from './operators/portableSchemas.js';
export { defaultPrefixGenerator, noPrefix, serverPrefix } from './operators/prefixGenerators.js';
export { prefixTools } from './operators/prefixTools.js';
export { requireApproval } from './operators/requireApproval.js';
export { retryCalls, type RetryCallsOptions } from './operators/retryCalls.js';
export { validateArguments } from './operators/validateArguments.js';
export { withTools } from './operators/withTools.js';
export {
  createClientPool,
  type ClientPool,
  type ClientPoolOptions,
} from './pool/createClientPool.js';
export type { PoolStats } from './pool/pool.js';
export type { AddressGuard, HeaderSource, TlsOptions } from './transports/address.js';
export { publicAddress } from './transports/publicAddress.js';
