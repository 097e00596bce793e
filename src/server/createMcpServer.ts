import type { Server } from '@modelcontextprotocol/server';
import { isObservable } from 'rxjs';
import { McpClientError, type SyncToolSource, type ToolSource } from '../index.js';
import { GatewayServer } from './gatewayServer.js';
import { offerOf } from './offer.js';
import type { McpServerOptions } from './options.js';

function refuse(problem: string): never {
  throw new McpClientError('config', `createMcpServer ${problem}.`);
}

/**
 * The tools of a client or a view as the SDK's `Server`, with progress, cancellation and list changes.
 *
 * @remarks
 * Every call passes the source's policies, and a caller's `_meta` never becomes its `context`.
 * Closing the server leaves the client open.
 *
 * @example
 * ```ts
 * const content = createContent(mcp);
 * serveStdio(() => createMcpServer(mcp, { content }));
 * ```
 */
export function createMcpServer(
  source: ToolSource | SyncToolSource,
  { content: given, ...options }: McpServerOptions = {},
): Server {
  if (typeof source?.view !== 'function') refuse('takes a client or a view');
  if (given !== undefined && typeof given?.readResource !== 'function')
    refuse('takes what createContent gives as content');
  if (options.context !== undefined && typeof options.context !== 'function')
    refuse('takes a function of the request as context');
  if (options.logs$ !== undefined && !isObservable(options.logs$))
    refuse("takes an Observable, such as a client's logs$, as logs$");
  const content = given && ('async' in given ? given.async : given);
  return new GatewayServer(offerOf('async' in source ? source.async : source, content), options);
}
