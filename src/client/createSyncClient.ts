import {
  firstValueFrom,
  lastValueFrom,
  NEVER,
  takeUntil,
  tap,
  throwIfEmpty,
  type Observable,
} from 'rxjs';
import { aborts } from '../core/abortOn.js';
import { closedError } from '../core/errors.js';
import type { ClientStatus } from '../core/events.js';
import type { CallEvent, McpTool } from '../core/tool.js';
import { memoize, memoizeItems } from '../core/memoize.js';
import type { McpConnection, ToolCaller, ToolSource } from './asyncApi.js';
import { createAsyncClient } from './createAsyncClient.js';
import type { ClientOptions } from './options.js';
import type {
  McpSyncClient,
  SyncCallOptions,
  SyncConnection,
  SyncTool,
  SyncToolCaller,
  SyncToolSource,
} from './syncApi.js';
import type { SyncToolCallback, ToolCallback } from './toolCallbacks.js';
import { onlyResult } from './toolCaller.js';

/** The present value of a state stream. */
const current = <T>(state$: Observable<T>) =>
  firstValueFrom(state$.pipe(throwIfEmpty(closedError)));

function awaitCall(
  name: string,
  events$: Observable<CallEvent>,
  { onProgress }: SyncCallOptions = {},
) {
  const heard$ = onProgress
    ? events$.pipe(tap((event) => event.type === 'progress' && onProgress(event)))
    : events$;
  return lastValueFrom(heard$.pipe(onlyResult(name)));
}

const syncTool = ({ name, definition, connection, invoke }: McpTool): SyncTool => ({
  name,
  definition,
  connection,
  call: (args, options) => awaitCall(name, invoke(args, options), options),
});

const syncCallback = (callback: ToolCallback): SyncToolCallback => ({
  definition: callback.definition,
  call: (jsonText, context) => lastValueFrom(callback.call(jsonText, context)),
});

function syncCaller(caller: ToolCaller): SyncToolCaller {
  const convert = memoizeItems(syncTool);
  const syncTools = memoize((tools: readonly McpTool[]) => Object.freeze(convert(tools)));
  return {
    tools: () => current(caller.tools$).then(syncTools),
    callTool: (name, args, options) =>
      awaitCall(name, caller.streamTool(name, args, options), options),
  };
}

function syncSource(source: ToolSource): SyncToolSource {
  const provider = source.toolCallbackProvider;
  const toolCallbackProvider = provider && {
    getToolCallbacks: async () =>
      (await lastValueFrom(provider.getToolCallbacks())).map(syncCallback),
  };
  return {
    ...syncCaller(source),
    ...(toolCallbackProvider && { toolCallbackProvider }),
    async: source,
    view: (...operators) => syncSource(source.view(...operators)),
  };
}

function syncConnection(connection: McpConnection): SyncConnection {
  return {
    name: connection.name,
    ...syncCaller(connection),
    info: () => current(connection.info$),
    resources: () => current(connection.resources$),
    resourceTemplates: () => current(connection.resourceTemplates$),
    prompts: () => current(connection.prompts$),
    roots: () => current(connection.roots$),
    readResource: (uri, options) => lastValueFrom(connection.readResource(uri, options)),
    watchResource: async (uri, listener, { signal } = {}) => {
      if (signal?.aborted) return;
      await connection
        .watchResource(uri)
        .pipe(takeUntil(signal ? aborts(signal) : NEVER))
        .forEach(listener);
    },
    getPrompt: (name, args, options) => lastValueFrom(connection.getPrompt(name, args, options)),
    complete: (params, options) => lastValueFrom(connection.complete(params, options)),
    setRoots: (roots) => lastValueFrom(connection.setRoots(roots)),
    setLogLevel: (level) => lastValueFrom(connection.setLogLevel(level)),
    reconnect: () => lastValueFrom(connection.reconnect()),
    finishAuth: (callback) => lastValueFrom(connection.finishAuth(callback)),
  };
}

/**
 * Connects to MCP servers, and presents them through promises. It returns at once.
 *
 * @throws {@link McpClientError} with the code `config`, if the options are wrong.
 * @example
 * ```ts
 * await using mcp = createSyncClient({ connections: { search: { url: 'https://example.com/mcp' } } });
 * const result = await mcp.callTool('search', { q: 'rxjs' });
 * ```
 */
export function createSyncClient(options: ClientOptions = {}): McpSyncClient {
  const client = createAsyncClient(options);
  const handleOf = memoize(syncConnection);
  let status: ClientStatus = {};
  client.status$.subscribe((latest) => (status = latest));
  return {
    ...syncSource(client),
    type: 'SYNC',
    async: client,
    status: () => status,
    connection: (name) => handleOf(client.connection(name)),
    ready: () => client.ready(),
    close: () => client.close(),
    [Symbol.asyncDispose]: () => client.close(),
  };
}
