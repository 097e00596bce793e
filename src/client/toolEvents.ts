import { map, mergeMap, pipe, scan, type OperatorFunction } from 'rxjs';
import type { McpEvent } from '../core/events.js';
import type { McpTool } from '../core/tool.js';
import { sameItems } from '../core/values.js';

type Shares = ReadonlyMap<string, readonly McpTool[]>;
type Pair = readonly [before: Shares, now: Shares];

function byConnection(tools: readonly McpTool[]): Shares {
  const shares = new Map<string, McpTool[]>();
  for (const tool of tools) {
    const share = shares.get(tool.connection.name);
    if (share) share.push(tool);
    else shares.set(tool.connection.name, [tool]);
  }
  return shares;
}

function changes([before, now]: Pair): McpEvent[] {
  return [...new Set([...before.keys(), ...now.keys()])]
    .filter((connection) => !sameItems(before.get(connection) ?? [], now.get(connection) ?? []))
    .map((connection) => ({
      type: 'tools',
      connection,
      tools: (now.get(connection) ?? []).map(({ name, definition }) => ({ name, definition })),
    }));
}

/** A `tools` event for each connection whose share of the catalog has changed. */
export function toolEvents(): OperatorFunction<readonly McpTool[], McpEvent> {
  return pipe(
    map(byConnection),
    scan<Shares, Pair>(([, before], now) => [before, now], [new Map(), new Map()]),
    mergeMap(changes),
  );
}
