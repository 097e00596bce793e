import { platform } from '#platform';
import {
  concatMap,
  defer,
  filter,
  first,
  firstValueFrom,
  identity,
  map,
  ReplaySubject,
  takeUntil,
  tap,
  type Observable,
} from 'rxjs';
import { IN_CONTEXT } from '../core/carried.js';
import { closedError, messageOf } from '../core/errors.js';
import type { ClientStatus } from '../core/events.js';
import type { McpTool } from '../core/tool.js';
import { memoize } from '../core/memoize.js';
import { convertContext } from '../operators/convertContext.js';
import { filterTools } from '../operators/filterTools.js';
import { prefixTools } from '../operators/prefixTools.js';
import type { McpAsyncClient } from './asyncApi.js';
import { check } from './checkOptions.js';
import { connectionHandle } from './connectionHandle.js';
import { discover } from './discovery.js';
import { EventBus } from './eventBus.js';
import type { ClientOptions } from './options.js';
import { applyPolicy } from './policy.js';
import { Registry } from './registry.js';
import type { Server } from './server.js';
import { toolEvents } from './toolEvents.js';
import { toolSource, type SourceScope } from './toolSource.js';
import { CallTracker } from './trackCalls.js';

type Tools = readonly McpTool[];

function statusOf(registry: Registry): Observable<ClientStatus> {
  return registry
    .combine(({ connection }) =>
      connection.status$.pipe(map((status) => [connection.name, status] as const)),
    )
    .pipe(map((entries) => Object.freeze(Object.fromEntries(entries))));
}

/** Emits when every connection is ready, and errors as soon as one has failed to come up. */
function allReady(registry: Registry): Observable<unknown> {
  return registry
    .combine(({ connection }) => connection.snapshot$)
    .pipe(
      first((snapshots) => {
        const failure = registry.problem ?? snapshots.find(({ unreachable }) => unreachable)?.error;
        if (failure) throw failure;
        return snapshots.every(({ state }) => state === 'ready');
      }),
    );
}

/**
 * Connects to MCP servers, and presents them as Observables. It returns at once.
 *
 * @throws {@link McpClientError} with the code `config`, if the options are wrong.
 * @example
 * ```ts
 * const mcp = createAsyncClient({ connections: { search: { url: 'https://example.com/mcp' } } });
 * mcp.streamTool('search', { q: 'rxjs' }).subscribe(console.log);
 * ```
 */
export function createAsyncClient(options: ClientOptions = {}): McpAsyncClient {
  check('options', options, '');
  const {
    toolFilter,
    prefixGenerator,
    metaConverter,
    operators = [],
    startupWaitMs = 10_000,
  } = options;
  const bus = new EventBus();
  options.warnings?.forEach(bus.warn);
  const registry = new Registry(options, bus);

  bus.events$.subscribe((event) => registry.get(event.connection)?.hear(event));

  const closing = new ReplaySubject<never>(1);
  const closed = new ReplaySubject<void>(1);
  const status = new ReplaySubject<ClientStatus>(1);
  const discovered = new ReplaySubject<Tools>(1);
  const allowed = new ReplaySubject<Tools>(1);
  const tools = new ReplaySubject<Tools>(1);
  let present: Tools | undefined;
  const capture = options.openTelemetry && platform.captureContext;
  const tracker = new CallTracker(
    capture ? (given) => ({ [IN_CONTEXT]: capture(), ...given }) : identity,
  );
  const scope: SourceScope = {
    registry,
    tracker,
    closing$: closing,
    closed$: closed,
    status$: status.asObservable(),
    toolCallbacks: options.toolCallbacks ?? true,
    warn: bus.warn,
  };

  // The converter is applied first, so it runs last.
  const policy = [convertContext(metaConverter), prefixTools(prefixGenerator), ...operators];
  if (toolFilter) policy.unshift(filterTools(toolFilter));
  applyPolicy(discovered, policy, bus.warn).pipe(takeUntil(closed)).subscribe(allowed);
  allowed
    .pipe(
      tracker.track(bus.emit),
      tap((latest) => (present = latest)),
    )
    .subscribe(tools);
  tools
    .pipe(toolEvents())
    .subscribe({ next: bus.emit, error: (error: unknown) => bus.warn(messageOf(error)) });

  let started = false;
  const start = () => {
    if (started) return;
    started = true;
    discover(registry, startupWaitMs).pipe(takeUntil(closed)).subscribe(discovered);
    registry.start();
  };
  const onUse = <T>(source$: Observable<T>) => defer(() => (start(), source$));
  if (options.initialized ?? true) start();
  if (!registry.known) status.next({});
  statusOf(registry).subscribe(status);

  const tools$ = onUse(tools);
  const handleOf = memoize((server: Server) =>
    connectionHandle(server.connection.name, tools$, scope),
  );
  let released: Promise<void> | undefined;
  const close = () => {
    if (released) return released;
    // Set first, since a subscriber may react to what follows by closing again.
    released = Promise.resolve().then(() => registry.released());
    tracker.close();
    closing.error(closedError());
    closed.next();
    status.subscribe({ complete: () => bus.close() });
    registry.close();
    return released;
  };

  return {
    type: 'ASYNC',
    ...toolSource(
      {
        untracked$: onUse(allowed),
        tools$,
        present: () => present,
        events$: bus.events$,
        emit: bus.emit,
      },
      scope,
    ),
    discoveredTools$: onUse(discovered).pipe(tracker.track(bus.emit)),
    logs$: bus.events$.pipe(filter((event) => event.type === 'log')),
    progress$: bus.events$.pipe(filter((event) => event.type === 'progress')),
    connection: (name) => {
      const server = registry.get(name);
      return server ? handleOf(server) : connectionHandle(name, tools$, scope);
    },
    ready: async () => {
      await firstValueFrom(
        onUse(allReady(registry)).pipe(
          concatMap(() => tools$),
          takeUntil(closing),
        ),
      );
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
