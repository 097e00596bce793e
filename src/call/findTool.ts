import { combineLatest, concat, defer, filter, first, map, merge, of, startWith } from 'rxjs';
import { throwIfEmpty, type Observable } from 'rxjs';
import { isStarting } from '../connection/snapshot.js';
import { findByName } from '../data/byName.js';
import { closedError, McpClientError } from '../model/errors.js';
import type { OwnCallOptions } from '../model/ownCalls.js';
import { hasIdentity, identityOf, type McpTool, type ToolIdentity } from '../model/tool.js';
import { abortOn } from '../rx/abortOn.js';
import { afterSilence, now } from '../rx/time.js';
import type { CallOrigin, Wanted } from './origin.js';
import { refuseIfAmbiguous } from './refuseIfAmbiguous.js';
import { toolLeft, unknownTool } from './unknownTool.js';

type Tools = readonly McpTool[];

/** The tool that a call is for. */
export interface Found {
  readonly tool: McpTool;
  /** How long the call has waited for the catalog. */
  readonly waitedMs: number;
}

/** The same server's tool that is now listed under an older one's name. */
export function relisted(tools: Tools, old: McpTool): McpTool | undefined {
  const named = findByName(tools, old.name);
  if (!named || named === old) return named;
  const identity = identityOf(old);
  // Before naming, several connections may have one name.
  const isIt = (tool: McpTool) => tool.name === old.name && hasIdentity(tool, identity);
  return isIt(named) ? named : tools.find(isIt);
}

/** The tool that a name stood for, under that name or under the one that it has now. */
function meantTool(tools: Tools, name: string, meant: ToolIdentity): McpTool | undefined {
  const named = findByName(tools, name);
  if (named && hasIdentity(named, meant)) return named;
  const [only, another] = tools.filter((tool) => hasIdentity(tool, meant));
  return another ? undefined : only;
}

function lookUp(origin: CallOrigin, tools: Tools, wanted: Wanted, options: OwnCallOptions) {
  const { name, tool, renamed } = wanted;
  if (tool) return relisted(tools, tool);
  if (renamed) return renamed(tools).get(name);
  if (options.meant) return meantTool(tools, name, options.meant);
  const named = findByName(tools, name);
  if (named) refuseIfAmbiguous(named, origin.servers, options.ambiguous);
  return named;
}

/** Errors when a call's own `timeoutMs` has gone on waiting for its tool. */
function waitedTooLong(name: string, timeoutMs = 0): Observable<never> {
  return afterSilence(timeoutMs > 0 ? timeoutMs : Infinity).pipe(
    map(() => {
      const message = `The call of "${name}" waited ${timeoutMs} ms for servers that are still starting.`;
      throw new McpClientError('timeout', message);
    }),
  );
}

/** Waits for the first catalog, and then for the connections that are on their first attempt. */
function awaitTool(origin: CallOrigin, wanted: Wanted, options: OwnCallOptions): Observable<Found> {
  const { servers } = origin;
  const since = now();
  const only = wanted.connection ?? options.meant?.connection;
  const candidates = () =>
    only === undefined
      ? [...servers.connections.values()]
      : [servers.connections.get(only) ?? []].flat();
  // Nothing else would wake a server that went to sleep while it listed no tools.
  for (const connection of candidates())
    if (connection.snapshot.isListed && connection.snapshot.tools.length === 0) connection.wake();

  const found$ = combineLatest([origin.used$, servers.changes$.pipe(startWith(0))]).pipe(
    map(([delivered]) => {
      const tools = origin.present ?? delivered;
      const tool = lookUp(origin, tools, wanted, options);
      if (tool) return { tool, waitedMs: now() - since };
      if (candidates().some(({ snapshot }) => isStarting(snapshot))) return undefined;
      if (wanted.tool) throw toolLeft(wanted.tool, origin);
      throw unknownTool({ ...wanted, connection: only }, tools, origin);
    }),
    filter(Boolean),
    throwIfEmpty(closedError),
  );
  return merge(found$, waitedTooLong(wanted.name, options.timeoutMs)).pipe(
    first(),
    abortOn(options.signal),
  );
}

/** Emits the tool that the catalog has for a call. */
export function findTool(
  origin: CallOrigin,
  wanted: Wanted,
  options: OwnCallOptions,
): Observable<Found> {
  return defer(() => {
    const changes$ = origin.servers.afterChanges();
    if (changes$) return concat(changes$, findTool(origin, wanted, options));
    const tool = origin.present && lookUp(origin, origin.present, wanted, options);
    return tool ? of({ tool, waitedMs: 0 }) : awaitTool(origin, wanted, options);
  });
}
