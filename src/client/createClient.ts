import type { McpAsyncClient } from './asyncApi.js';
import { createAsyncClient } from './createAsyncClient.js';
import { createSyncClient } from './createSyncClient.js';
import type { ClientOptions } from './options.js';
import type { McpSyncClient } from './syncApi.js';

/** With `type: 'ASYNC'`, the async facade. */
export function createClient(options: ClientOptions & { readonly type: 'ASYNC' }): McpAsyncClient;
/** Without a `type`, or with `'SYNC'`, the sync facade. */
export function createClient(options?: ClientOptions & { readonly type?: 'SYNC' }): McpSyncClient;
/** The facade that `type` names, as for options from a config file. `client.type` tells which it is. */
export function createClient(options: ClientOptions): McpSyncClient | McpAsyncClient;
export function createClient(options: ClientOptions = {}): McpSyncClient | McpAsyncClient {
  return options?.type === 'ASYNC' ? createAsyncClient(options) : createSyncClient(options);
}
