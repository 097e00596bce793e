import { concat, concatMap, defer, EMPTY, filter, firstValueFrom, takeUntil } from 'rxjs';
import { Tracker } from '../call/tracker.js';
import type { McpEvent } from '../model/events.js';
import { InOrder, Latest } from '../rx/latest.js';
import { lazily, memoize } from '../data/memoize.js';
import type { McpAsyncClient } from './asyncApi.js';
import type { Scope } from './catalog.js';
import { check } from './checkOptions.js';
import { ClientCatalogs } from './clientCatalogs.js';
import { closer } from './closer.js';
import { connectionHandle } from './connectionHandle.js';
import { EventBus } from './eventBus.js';
import * as codecs from './optionCodecs.js';
import type { ClientOptions } from './options.js';
import { Registry } from './registry.js';
import type { Server } from './server.js';
import { allUp, statuses } from './status.js';
import { toolSource } from './toolSource.js';

const logsIn = filter((event: McpEvent) => event.type === 'log');
const progressIn = filter((event: McpEvent) => event.type === 'progress');

/**
 * Connects to MCP servers, and presents them as Observables. It returns at once.
 *
 * @typeParam Tools - The interface that `rxmcp types` writes. Left out, any name and arguments compile.
 * @throws {@link McpClientError} with the code `config`, if the options are wrong.
 * @example
 * ```ts
 * const mcp = createAsyncClient({ connections: { search: { url: 'https://example.com/mcp' } } });
 * mcp.streamTool('search', { q: 'rxjs' }).subscribe(console.log);
 * ```
 */
export function createAsyncClient<Tools = unknown>(options?: ClientOptions): McpAsyncClient<Tools>;
export function createAsyncClient(options: ClientOptions = {}): McpAsyncClient {
  check(codecs.options, options);
  const bus = new EventBus((event) => registry.get(event.connection)?.hear(event));
  options.warnings?.forEach(bus.warn);
  const registry: Registry = new Registry(options, bus);

  const tracker = new Tracker();
  const order = new InOrder();
  const status = lazily(() => new Latest(statuses(registry), order));
  const scope: Scope = {
    connections: registry,
    tracker,
    order,
    closed$: tracker.closed$,
    status$: defer(() => status().ordered$),
    toolCallbacks: options.toolCallbacks ?? true,
    warn: bus.warn,
    use: () => {
      catalogs.start();
      return registry.use();
    },
  };
  const catalogs = new ClientCatalogs(options, scope, registry, bus);
  const catalog = catalogs.allowed;
  if (registry.isEager) scope.use();

  const handleFor = (name: string) =>
    connectionHandle(name, catalog, registry, () => catalogs.named);
  const handleOf = memoize((server: Server) => handleFor(server.connection.name));
  const close = closer(tracker, registry, bus);
  const whenReady = () =>
    concat(scope.use() ?? EMPTY, allUp(registry)).pipe(concatMap(() => catalog.lists$));

  return {
    type: 'ASYNC',
    startupWaitMs: registry.startupWaitMs,
    ...toolSource(catalog),
    discoveredTools$: catalogs.discovered$,
    calls$: tracker.ended.asObservable(),
    logs$: logsIn(bus.events$),
    progress$: progressIn(bus.events$),
    connection: (name) => {
      const server = registry.get(name);
      return server ? handleOf(server) : handleFor(name);
    },
    ready: async () =>
      void (await firstValueFrom(defer(whenReady).pipe(takeUntil(tracker.closing$)))),
    close,
    [Symbol.asyncDispose]: () => close(),
  };
}
