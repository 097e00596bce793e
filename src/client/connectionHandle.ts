import { concatMap, defer, distinctUntilChanged, EMPTY, filter, first, map, of } from 'rxjs';
import { startWith, switchMap, takeUntil, type Observable } from 'rxjs';
import { onlyResult } from '../call/onlyResult.js';
import { callTool } from '../call/pipeline.js';
import { captureContext, subscribeIn } from '../connection/asyncContext.js';
import type { Features } from '../connection/features.js';
import { McpClientError } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { ListKind } from '../model/session.js';
import type { McpTool } from '../model/tool.js';
import { isRecord, sameItems } from '../data/values.js';
import { mapTools } from '../operators/mapTools.js';
import type { McpConnection } from './asyncApi.js';
import type { Catalog } from './catalog.js';
import { connectionCommands } from './connectionCommands.js';
import { byOwnName } from './ownNames.js';
import type { Registry } from './registry.js';
import type { Server } from './server.js';

/** What `connection(name)` gives. It goes by the name, so it follows an entry that is changed, removed or put back. */
export function connectionHandle(
  name: string,
  catalog: Catalog,
  registry: Registry,
  named: () => readonly McpTool[],
): McpConnection {
  const { tracker } = catalog;
  const present$ = registry.changes$.pipe(startWith(0));
  const server$ = present$.pipe(
    first(() => registry.isKnown, 0),
    map(() => {
      const server = registry.get(name);
      if (server) return server;
      const names = registry.all.map((connection) => `"${connection.name}"`).join(', ');
      const message = `There is no connection "${name}". The client has: ${names || 'none'}.`;
      throw new McpClientError('config', message);
    }),
  );
  const withServer = <T>(use: (server: Server) => Observable<T>) =>
    defer(() => {
      const inContext = captureContext();
      return server$.pipe(concatMap((server) => use(server).pipe(subscribeIn(inContext))));
    }).pipe(tracker.guard());
  const ask: Features['ask'] = (method, params, options) =>
    withServer(({ features }) => features.ask(method, params, options));
  const live = <T>(use: (server: Server) => Observable<T>, whileRemoved$: Observable<T> = EMPTY) =>
    server$.pipe(
      switchMap(() => present$),
      map(() => registry.get(name)),
      distinctUntilChanged(),
      switchMap((server) => (server ? use(server) : whileRemoved$)),
      takeUntil(tracker.closed$),
    );
  const untilRemoved = <T>(use: (server: Server) => Observable<T>) =>
    server$.pipe(
      switchMap((server) => {
        const removed$ = present$.pipe(filter(() => registry.get(name) !== server));
        return use(server).pipe(takeUntil(removed$));
      }),
      takeUntil(tracker.closed$),
    );
  const listed = <T>(use: (server: Server) => Observable<T>) =>
    live((server) => (server.list(), use(server)));
  const list = <K extends ListKind>(kind: K) =>
    live(({ features }) => features.list(kind), of([])).pipe(distinctUntilChanged(sameItems));

  const renamed = byOwnName(name, named);
  const streamTool: McpConnection['streamTool'] = (tool, args, options) => {
    const call$ = callTool(catalog, { name: tool, connection: name, renamed }, args, options);
    return defer(() => (registry.get(name) ? call$ : server$.pipe(concatMap(() => call$))));
  };

  return {
    name,
    tools$: server$.pipe(
      switchMap(() => catalog.tools$),
      map((tools) => [...renamed(tools).values()]),
      mapTools((tool) => ({ ...tool, name: tool.definition.name })),
    ),
    streamTool,
    callTool: (tool, args, options) => streamTool(tool, args, options).pipe(onlyResult(tool)),
    info$: listed(({ connection }) =>
      connection.snapshot$.pipe(
        map(({ info }) => info),
        filter(Boolean),
        distinctUntilChanged(),
      ),
    ),
    resources$: list('resources'),
    resourceTemplates$: list('resourceTemplates'),
    prompts$: list('prompts'),
    skills$: list('skills'),
    eventTypes$: list('events'),
    roots$: listed(({ connection }) => connection.roots.list$),
    readResource: (uri, options) => ask('resources/read', { uri }, options),
    watchResource: (uri) => untilRemoved(({ features }) => features.watch(uri)),
    watchEvents: (type, args, options) =>
      untilRemoved(({ connection, features }) =>
        defer(() => import('../events/watchEvents.js')).pipe(
          switchMap(({ watchEvents }) =>
            watchEvents(connection, features.sessions('a watch of events'), type, args, options),
          ),
        ),
      ),
    getPrompt: (prompt, args, options) =>
      ask('prompts/get', { name: prompt, arguments: args }, options),
    complete: (params, options) => ask('completion/complete', params, options),
    request: (method, params = {}, options) =>
      withServer(({ features }) => {
        if (typeof method !== 'string' || !isRecord(params))
          throw new Fault(name, 'config', "needs a method's name, then an object of params.");
        if (method.trim().toLowerCase() === 'tools/call')
          throw new Fault(
            name,
            'config',
            'sends tools/call only through callTool, where the policies are.',
          );
        return features.askFor(method, params, options) as Observable<Record<string, unknown>>;
      }),
    ...connectionCommands(withServer),
  };
}
