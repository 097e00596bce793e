import type { Server } from '@modelcontextprotocol/server';
import { isObservable } from 'rxjs';
import type { DurableCalls, SyncDurableCalls } from '../durable/index.js';
import { durableInsides } from '../durable/insides.js';
import { McpClientError, type SyncToolSource, type ToolSource } from '../index.js';
import { GatewayServer } from './gatewayServer.js';
import { offerOf } from './offer.js';
import type { McpServerOptions } from './options.js';

function refuse(problem: string): never {
  throw new McpClientError('config', `createMcpServer ${problem}.`);
}

/**
 * A client, a view or durable calls as the SDK's `Server`, with progress, cancellation and list changes.
 *
 * @remarks
 * Every call passes the source's policies, and a caller's `_meta` never becomes its `context`.
 * Questions that go to `askCaller` are put to the host. Closing the server leaves the client open.
 *
 * @example
 * ```ts
 * const content = createContent(mcp);
 * serveStdio(() => createMcpServer(mcp, { content }));
 * ```
 */
export function createMcpServer(
  source: ToolSource | SyncToolSource | DurableCalls | SyncDurableCalls,
  { content: given, ...options }: McpServerOptions = {},
): Server {
  const durable = durableInsides(source);
  const tools = durable?.source ?? (source as ToolSource | SyncToolSource);
  if (typeof tools?.view !== 'function') refuse('takes a client or a view, or durable calls');
  if (given !== undefined && typeof given?.readResource !== 'function')
    refuse('takes what createContent gives as content');
  if (options.context !== undefined && typeof options.context !== 'function')
    refuse('takes a function of the request as context');
  if (options.logs$ !== undefined && !isObservable(options.logs$))
    refuse("takes an Observable, such as a client's logs$, as logs$");
  const content = given && ('async' in given ? given.async : given);
  const offer = offerOf('async' in tools ? tools.async : tools, content);
  return new GatewayServer({ ...offer, durable }, options);
}
