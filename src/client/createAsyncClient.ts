import { concat, concatMap, defer, EMPTY, filter, firstValueFrom, merge, takeUntil } from 'rxjs';
import type { McpEvent } from '../model/events.js';
import { Latest } from '../rx/latest.js';
import { lazily, memoize } from '../data/memoize.js';
import type { McpAsyncClient } from './asyncApi.js';
import type { Backing } from '../catalog/catalog.js';
import { check } from './checkOptions.js';
import { ClientCatalogs } from './clientCatalogs.js';
import { closer } from './closer.js';
import { connectionHandle } from './connectionHandle.js';
import { EventBus } from './eventBus.js';
import * as codecs from './optionCodecs.js';
import type { ClientOptions } from './options.js';
import { Registry } from './registry.js';
import type { Entry } from './entry.js';
import { allUp, followSignIns, statuses } from './status.js';
import { toolSource } from './toolSource.js';
import { ChangeQueue } from '../rx/changeQueue.js';
import { Runtime } from './runtime.js';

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
  const queue = new ChangeQueue();
  const bus = new EventBus(queue, (event) => registry.get(event.connection)?.notifyHandlers(event));
  const runtime = new Runtime(queue, bus.warn);
  options.warnings?.forEach(bus.warn);
  const registry: Registry = new Registry(options, runtime, bus);

  const status = lazily(() => new Latest(statuses(registry), queue));
  const signIns = lazily(() => followSignIns(registry));
  const status$ = defer(() => merge(status().ordered$, defer(signIns)));
  const reports = { status$, events$: bus.events$, emit: bus.emit };
  const backing: Backing = {
    servers: registry,
    runtime,
    clients: [runtime],
    closed$: runtime.closed$,
    toolCallbacks: options.toolCallbacks ?? true,
    awaitingTools$: registry.awaitingTools$,
    noteUse: () => {
      catalogs.start();
      return registry.noteUse();
    },
  };
  const catalogs = new ClientCatalogs(options, backing, registry, reports);
  const catalog = catalogs.allowed;
  if (registry.isEager) backing.noteUse();

  const handleFor = (name: string) =>
    connectionHandle(name, catalog, registry, () => catalogs.named);
  const handleOf = memoize((entry: Entry) => handleFor(entry.connection.name));
  const close = closer(runtime, registry, bus);
  const whenReady = () =>
    concat(backing.noteUse() ?? EMPTY, allUp(registry)).pipe(concatMap(() => catalog.lists$));

  return {
    type: 'ASYNC',
    startupWaitMs: registry.startupWaitMs,
    ...toolSource(catalog),
    discoveredTools$: catalogs.discovered$,
    calls$: runtime.endedCalls.values$,
    logs$: logsIn(bus.events$),
    progress$: progressIn(bus.events$),
    connection: (name) => {
      const entry = registry.get(name);
      return entry ? handleOf(entry) : handleFor(name);
    },
    ready: async () =>
      void (await firstValueFrom(defer(whenReady).pipe(takeUntil(runtime.closing())))),
    close,
    [Symbol.asyncDispose]: () => close(),
  };
}
