import { combineLatest, endWith, ignoreElements, map, merge, Subject, takeUntil } from 'rxjs';
import type { Observable } from 'rxjs';
import type { Connections } from '../call/scope.js';
import { Tracker } from '../call/tracker.js';
import { McpClientError } from '../model/errors.js';
import type { ClientStatus, McpEvent } from '../model/events.js';
import { InOrder } from '../rx/latest.js';
import { memoize } from '../data/memoize.js';
import { NameTable } from '../catalog/names/nameTable.js';
import type { McpTool } from '../model/tool.js';
import { weakly } from '../rx/weakly.js';
import type { ToolSource } from './asyncApi.js';
import { Catalog, type Scope } from './catalog.js';
import type { SyncToolSource } from './syncApi.js';
import { syncSource } from './syncSource.js';
import { catalogOf, toolSource } from './toolSource.js';

type Tools = readonly McpTool[];

/** Makes one list of each source's. A name stays with the tool that got it, and only a clash changes one. */
function joinLists(): (lists: readonly Tools[]) => Tools {
  const table = new NameTable();
  const copies = memoize<McpTool, Map<string, McpTool>>(() => new Map());
  const renamed = (tool: McpTool, name: string) => {
    const copy = copies(tool).get(name) ?? { ...tool, name };
    copies(tool).set(name, copy);
    return copy;
  };
  return (lists) => {
    const claims = lists.flatMap((tools, index) =>
      tools.map((tool) => ({ tool, source: `${index} ${tool.connection.name}` })),
    );
    // Those whose names are free choose first, so that a new `alt_1_x` takes nobody's name.
    for (const { tool, source } of claims) table.reserve(tool.name, source, tool.name);
    return Object.freeze(
      claims.map(({ tool, source }) => {
        const name = table.claim(tool.name, source, tool.name);
        return name === tool.name ? tool : renamed(tool, name);
      }),
    );
  };
}

function joinStatuses(): (statuses: readonly ClientStatus[]) => ClientStatus {
  const table = new NameTable();
  return (statuses) => {
    // Views of one client show the same status.
    const entries = [...new Set(statuses)].flatMap((status) =>
      Object.entries(status).map(
        ([name, each]) => [table.claim(name, `${statuses.indexOf(status)}`, name), each] as const,
      ),
    );
    return Object.freeze(Object.fromEntries(entries));
  };
}

/** @param areAll - False if a source, such as a tool search, does not show its connections. */
function joinConnections(parts: readonly Connections[], areAll: boolean): Connections {
  return {
    get all() {
      return parts.flatMap(({ all }) => all);
    },
    changes$: merge(...parts.map(({ changes$ }) => changes$)),
    whyAbsent: (name) => {
      const having = parts.filter(({ all }) => all.some((connection) => connection.name === name));
      // If none has the connection, each says that it was removed.
      const asked = having.length === 0 && areAll ? parts : having;
      return asked.map((part) => part.whyAbsent(name)).find(Boolean);
    },
  };
}

/** A source's tools, without the source keeping its follower alive. */
function follow(source: ToolSource): Observable<Tools> {
  const catalog = catalogOf(source);
  return catalog ? weakly(catalog.immediate$).pipe(catalog.asCalled) : weakly(source.tools$);
}

function merged(sources: readonly ToolSource[]): ToolSource {
  const parents = sources.flatMap((source) => catalogOf(source) ?? []);
  const scopes = [...new Set(parents.map(({ scope }) => scope))];
  const status$ = combineLatest(sources.map((source) => source.status$)).pipe(map(joinStatuses()));
  const closed$ = status$.pipe(ignoreElements(), endWith(0));
  const scope: Scope = {
    connections: joinConnections(
      scopes.map(({ connections }) => connections),
      parents.length === sources.length,
    ),
    tracker: new Tracker({
      home: scopes[0]?.tracker,
      sourceOf: ({ connection }) =>
        scopes.find(({ connections }) => connections.all.some(({ info }) => info === connection))
          ?.tracker,
    }),
    order: new InOrder(),
    status$,
    closed$,
    toolCallbacks: sources[0]?.toolCallbackProvider !== undefined,
    warn: (message) => scopes[0]?.warn(message),
    use: () => {
      const waits = scopes.flatMap((each) => each.use() ?? []);
      return waits.length > 0 ? merge(...waits) : undefined;
    },
  };
  const own = new Subject<McpEvent>();
  const lists$ = combineLatest(sources.map(follow)).pipe(map(joinLists()));
  const events = { events$: own.pipe(takeUntil(closed$)), emit: own.next.bind(own) };
  return toolSource(new Catalog(lists$, scope, events, parents));
}

/**
 * Gives several clients or views as one source, in the facade of the first. Like a view, it has nothing to close.
 *
 * @remarks
 * Each call passes the policies of its own source. An earlier source keeps its names; a later tool
 * with a name that is taken becomes `alt_1_…`, and no name moves while the merged source lives.
 * Its `events$` has only the calls made through it, with ids of its own.
 *
 * @example
 * ```ts
 * const tools = mergeSources(shared, mine);
 * ```
 */
export function mergeSources(
  first: ToolSource,
  ...others: (ToolSource | SyncToolSource)[]
): ToolSource;
/** With a sync source first, the sync facade. */
export function mergeSources(
  first: SyncToolSource,
  ...others: (ToolSource | SyncToolSource)[]
): SyncToolSource;
export function mergeSources(
  ...given: (ToolSource | SyncToolSource)[]
): ToolSource | SyncToolSource {
  const sources = given.map((source) => (Object(source) as SyncToolSource).async ?? source);
  if (sources.length === 0 || !sources.every((source) => source?.tools$)) {
    throw new McpClientError('config', 'mergeSources takes one or more clients or views.');
  }
  const source = merged(sources);
  return sources[0] === given[0] ? source : syncSource(source);
}
