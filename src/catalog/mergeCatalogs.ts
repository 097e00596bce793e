import { combineLatest, defaultIfEmpty, forkJoin, map, merge, type Observable } from 'rxjs';
import { Runtime } from '../client/runtime.js';
import { memoize, memoizeItems } from '../data/memoize.js';
import type { ClientStatus } from '../model/events.js';
import { serverBehind, tieToServer } from '../model/serverBehind.js';
import type { ConnectionInfo, McpTool } from '../model/tool.js';
import { ChangeQueue } from '../rx/changeQueue.js';
import { weakly } from '../rx/weakly.js';
import { Catalog, ownReports, type Backing } from './catalog.js';
import { MergedServers } from './mergedServers.js';
import { mergedNames } from './names/mergedNames.js';
import { asViewsSeeIt } from './viewStatus.js';

type Tools = readonly McpTool[];

/** Makes the function that gives one source's tools with their connections as the merge knows them. */
function connectionRenamer(servers: MergedServers, backing: Backing): (tools: Tools) => Tools {
  const known = memoize((info: ConnectionInfo) => {
    const server = serverBehind(info);
    const name = server ? servers.nameOf(backing, info.name) : info.name;
    return server && name !== info.name ? tieToServer({ ...info, name }, server) : info;
  });
  const renameAll = memoizeItems((tool: McpTool) => {
    const connection = known(tool.connection);
    return connection === tool.connection ? tool : { ...tool, connection };
  });
  const isRenamed = (name: string) => servers.nameOf(backing, name) !== name;
  return (tools) =>
    [...backing.servers.connections.keys()].some(isRenamed) ? renameAll(tools) : tools;
}

function joinStatuses(
  servers: MergedServers,
  parents: readonly Catalog[],
): Observable<ClientStatus> {
  return combineLatest(parents.map(({ reports }) => reports.status$)).pipe(
    map((statuses) => {
      servers.enterAll();
      const joined = new Map<string, ClientStatus[string]>();
      parents.forEach(({ backing }, index) => {
        for (const [name, status] of Object.entries(statuses[index] ?? {})) {
          const known = servers.nameOf(backing, name);
          if (!joined.has(known)) joined.set(known, status);
        }
      });
      return Object.freeze(Object.fromEntries(joined));
    }),
    asViewsSeeIt,
  );
}

function joinBackings(servers: MergedServers, first: Backing, all: readonly Backing[]): Backing {
  return {
    servers,
    runtime: new Runtime(new ChangeQueue(), first.runtime.warn, first.runtime.endedCalls),
    clients: all.flatMap(({ clients }) => clients),
    closed$: forkJoin(all.map(({ closed$ }) => closed$)),
    toolCallbacks: first.toolCallbacks,
    awaitingTools$: merge(...all.map(({ awaitingTools$ }) => awaitingTools$)),
    noteUse: () => {
      const waits = all.flatMap((backing) => backing.noteUse() ?? []);
      return waits.length > 0 ? merge(...waits) : undefined;
    },
  };
}

/**
 * Several catalogs as one.
 *
 * @param byPrecedence - The same catalogs, in the order in which their tools choose names.
 */
export function mergeCatalogs(
  parents: readonly [Catalog, ...Catalog[]],
  byPrecedence: readonly Catalog[],
): Catalog {
  const backings = [...new Set(parents.map(({ backing }) => backing))];
  const servers = new MergedServers(backings);
  const backing = joinBackings(servers, parents[0].backing, backings);
  const renamers = byPrecedence.map((parent) => connectionRenamer(servers, parent.backing));
  const join = mergedNames();
  // A source that closes before its first list has no tools, and must not hold up the others.
  const follow = (parent: Catalog) =>
    weakly(parent.immediate$).pipe(parent.asCalled, defaultIfEmpty([]));
  const lists$ = combineLatest(byPrecedence.map(follow)).pipe(
    map((lists) => {
      servers.enterAll();
      const { ownNameOf } = servers;
      return join(lists.map((tools, index) => ({ tools: renamers[index]!(tools), ownNameOf })));
    }),
  );
  return new Catalog(lists$, backing, ownReports(backing, joinStatuses(servers, parents)), parents);
}
