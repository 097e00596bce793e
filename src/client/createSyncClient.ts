import { lastValueFrom } from 'rxjs';
import { memoize } from '../data/memoize.js';
import type { McpConnection } from './asyncApi.js';
import { createAsyncClient } from './createAsyncClient.js';
import type { ClientOptions } from './options.js';
import type { McpSyncClient, SyncConnection } from './syncApi.js';
import { current, follow, syncCaller, syncSource } from './syncSource.js';

function syncConnection(connection: McpConnection): SyncConnection {
  return {
    name: connection.name,
    async: connection,
    ...syncCaller(connection),
    info: () => current(connection.info$),
    resources: () => current(connection.resources$),
    resourceTemplates: () => current(connection.resourceTemplates$),
    prompts: () => current(connection.prompts$),
    skills: () => current(connection.skills$),
    eventTypes: () => current(connection.eventTypes$),
    roots: () => current(connection.roots$),
    readResource: (uri, options) => lastValueFrom(connection.readResource(uri, options)),
    watchResource: (uri, listener, options) =>
      follow(connection.watchResource(uri), listener, options),
    watchEvents: (type, args, listener, options) =>
      follow(connection.watchEvents(type, args, options), listener, options),
    getPrompt: (name, args, options) => lastValueFrom(connection.getPrompt(name, args, options)),
    complete: (params, options) => lastValueFrom(connection.complete(params, options)),
    request: (method, params, options) =>
      lastValueFrom(connection.request(method, params, options)),
    refresh: () => lastValueFrom(connection.refresh()),
    signOut: () => lastValueFrom(connection.signOut()),
    setRoots: (roots) => lastValueFrom(connection.setRoots(roots)),
    setLogLevel: (level) => lastValueFrom(connection.setLogLevel(level)),
    reconnect: () => lastValueFrom(connection.reconnect()),
    beginAuth: (options) => lastValueFrom(connection.beginAuth(options)),
    finishAuth: (callback) => lastValueFrom(connection.finishAuth(callback)),
  };
}

/**
 * Connects to MCP servers, and presents them through promises. It returns at once.
 *
 * @typeParam Tools - The interface that `rxmcp types` writes. Left out, any name and arguments compile.
 * @throws {@link McpClientError} with the code `config`, if the options are wrong.
 * @example
 * ```ts
 * await using mcp = createSyncClient({ connections: { search: { url: 'https://example.com/mcp' } } });
 * const result = await mcp.callTool('search', { q: 'rxjs' });
 * ```
 */
export function createSyncClient<Tools = unknown>(options?: ClientOptions): McpSyncClient<Tools>;
export function createSyncClient(options: ClientOptions = {}): McpSyncClient {
  const client = createAsyncClient(options);
  const handleOf = memoize(syncConnection);
  return {
    ...syncSource(client),
    type: 'SYNC',
    async: client,
    connection: (name) => handleOf(client.connection(name)),
    ready: () => client.ready(),
    close: (closeOptions) => client.close(closeOptions),
    [Symbol.asyncDispose]: () => client.close(),
  };
}
