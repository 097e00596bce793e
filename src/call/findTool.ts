import { combineLatest, concat, filter, first, map, merge, startWith, tap } from 'rxjs';
import { throwIfEmpty, type Observable } from 'rxjs';
import { isStarting } from '../connection/snapshot.js';
import { abortOn } from '../rx/abortOn.js';
import { waitingChanges } from '../rx/changes.js';
import { closedError, McpClientError } from '../model/errors.js';
import { AtHand } from '../rx/single.js';
import { afterSilence, now } from '../rx/time.js';
import type { McpTool } from '../model/tool.js';
import { findByName } from '../data/values.js';
import type { Call } from './scope.js';
import { toolLeft, unknownTool } from './unknownTool.js';

/** The tool that a caller asks for. */
export interface Wanted {
  readonly name: string;
  /** Set where only one connection's tools can be meant. */
  readonly connection?: string;
  /** Set for a call through a tool object. */
  readonly tool?: McpTool;
  /** Gives the tools under the names that the caller uses, where those are not the catalog's. */
  readonly renamed?: (tools: readonly McpTool[]) => ReadonlyMap<string, McpTool>;
}

/** The tool that is now listed under an older one's name and connection. */
export function relisted(tools: readonly McpTool[], old: McpTool): McpTool | undefined {
  const isIt = ({ name, connection }: McpTool) =>
    name === old.name && connection.name === old.connection.name;
  const named = findByName(tools, old.name);
  // Before naming, several connections may have one name.
  return !named || isIt(named) ? named : tools.find(isIt);
}

function lookUp(tools: readonly McpTool[], { name, tool, renamed }: Wanted): McpTool | undefined {
  if (tool) return relisted(tools, tool);
  return renamed ? renamed(tools).get(name) : findByName(tools, name);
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
function awaitTool({ origin, record, options }: Call, wanted: Wanted): Observable<McpTool> {
  const { connections } = origin;
  const since = now();
  const mayYetAppear = () =>
    connections.all.some(
      ({ name, snapshot }) => (wanted.connection ?? name) === name && isStarting(snapshot),
    );
  const found$ = combineLatest([origin.used$, connections.changes$.pipe(startWith(0))]).pipe(
    map(([delivered]) => {
      const tools = origin.present ?? delivered;
      const tool = lookUp(tools, wanted);
      if (tool || mayYetAppear()) return tool;
      throw wanted.tool ? toolLeft(wanted.tool, origin) : unknownTool(wanted, tools, origin);
    }),
    filter(Boolean),
    throwIfEmpty(closedError),
  );
  return merge(found$, waitedTooLong(wanted.name, options.timeoutMs)).pipe(
    first(),
    tap(() => (record.waitedMs = now() - since)),
    abortOn(options.signal),
  );
}

/** Emits the tool that the catalog has for a call. */
export function findTool(call: Call, wanted: Wanted): Observable<McpTool> {
  return new AtHand<McpTool>(() => {
    const changes$ = waitingChanges();
    if (changes$) return concat(changes$, findTool(call, wanted));
    const { present } = call.origin;
    return (present && lookUp(present, wanted)) ?? awaitTool(call, wanted);
  });
}
