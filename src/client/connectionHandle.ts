import { concatMap, defer, distinctUntilChanged, EMPTY, filter, first, map, of } from 'rxjs';
import { startWith, switchMap, takeUntil, type Observable } from 'rxjs';
import { onlyResult } from '../call/onlyResult.js';
import { callTool } from '../call/pipeline.js';
import { captureContext, subscribeIn } from '../connection/asyncContext.js';
import { McpClientError } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { ListKind, RequestResults } from '../model/session.js';
import type { McpTool, RequestOptions } from '../model/tool.js';
import { isRecord, sameItems } from '../data/values.js';
import { mapTools } from '../operators/mapTools.js';
import type { McpConnection } from './asyncApi.js';
import type { Catalog } from '../catalog/catalog.js';
import { connectionCommands } from './connectionCommands.js';
import { byOwnName } from '../catalog/ownNames.js';
import type { Registry } from './registry.js';
import type { Entry } from './entry.js';
import * as requests from '../features/requests.js';
import { sessionsOf } from '../features/sessions.js';

/** What `connection(name)` gives. It goes by the name, so it follows an entry that is changed, removed or put back. */
export function connectionHandle(
  name: string,
  catalog: Catalog,
  registry: Registry,
  named: () => readonly McpTool[],
): McpConnection {
  const { runtime } = catalog;
  const present$ = registry.changes$.pipe(startWith(0));
  const entry$ = present$.pipe(
    first(() => registry.isKnown, 0),
    map(() => {
      const entry = registry.get(name);
      if (entry) return entry;
      const names = [...registry.connections.keys()].map((known) => `"${known}"`).join(', ');
      const message = `There is no connection "${name}". The client has: ${names || 'none'}.`;
      throw new McpClientError('config', message);
    }),
  );
  const withEntry = <T>(use: (entry: Entry) => Observable<T>) =>
    defer(() => {
      const inContext = captureContext();
      return entry$.pipe(concatMap((entry) => use(entry).pipe(subscribeIn(inContext))));
    }).pipe(runtime.whileOpen());
  const ask = <M extends keyof RequestResults>(
    method: M,
    params: Record<string, unknown>,
    options?: RequestOptions,
  ) => withEntry(({ connection }) => requests.ask(connection, method, params, options));
  const live = <T>(use: (entry: Entry) => Observable<T>, whileRemoved$: Observable<T> = EMPTY) =>
    entry$.pipe(
      switchMap(() => present$),
      map(() => registry.get(name)),
      distinctUntilChanged(),
      switchMap((entry) => (entry ? use(entry) : whileRemoved$)),
      takeUntil(runtime.closed$),
    );
  const untilRemoved = <T>(use: (entry: Entry) => Observable<T>) =>
    entry$.pipe(
      switchMap((entry) => {
        const removed$ = present$.pipe(filter(() => registry.get(name) !== entry));
        return use(entry).pipe(takeUntil(removed$));
      }),
      takeUntil(runtime.closed$),
    );
  const listed = <T>(use: (entry: Entry) => Observable<T>) =>
    live((entry) => {
      entry.finder.find(entry.setup);
      return use(entry);
    });
  const list = <K extends ListKind>(kind: K) =>
    live(({ lists }) => lists.live(kind), of([])).pipe(distinctUntilChanged(sameItems));

  const renamed = byOwnName(name, named);
  const streamTool: McpConnection['streamTool'] = (tool, args, options) => {
    const call$ = callTool(catalog, { name: tool, connection: name, renamed }, args, options);
    return defer(() => (registry.get(name) ? call$ : entry$.pipe(concatMap(() => call$))));
  };

  return {
    name,
    tools$: entry$.pipe(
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
    watchResource: (uri) => untilRemoved((entry) => entry.watchResource(uri)),
    watchEvents: (type, args, options) =>
      untilRemoved(({ connection }) =>
        defer(() => import('../events/watchEvents.js')).pipe(
          switchMap(({ watchEvents }) =>
            watchEvents(
              connection,
              sessionsOf(connection, 'a watch of events'),
              type,
              args,
              options,
            ),
          ),
        ),
      ),
    getPrompt: (prompt, args, options) =>
      ask('prompts/get', { name: prompt, arguments: args }, options),
    complete: (params, options) => ask('completion/complete', params, options),
    request: (method, params = {}, options) =>
      withEntry(({ connection }) => {
        if (typeof method !== 'string' || !isRecord(params))
          throw new Fault(name, 'config', "needs a method's name, then an object of params.");
        if (method.trim().toLowerCase() === 'tools/call')
          throw new Fault(
            name,
            'config',
            'sends tools/call only through callTool, where the policies are.',
          );
        return requests.askAnything(connection, method, params, options) as Observable<
          Record<string, unknown>
        >;
      }),
    ...connectionCommands(withEntry),
  };
}
