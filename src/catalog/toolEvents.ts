import type { McpEvent } from '../model/events.js';
import type { McpTool } from '../model/tool.js';
import { groupBy, sameItems } from '../data/values.js';

type ByConnection = ReadonlyMap<string, readonly McpTool[]>;

function changes(before: ByConnection, now: ByConnection): McpEvent[] {
  return [...new Set([...before.keys(), ...now.keys()])]
    .filter((connection) => !sameItems(before.get(connection) ?? [], now.get(connection) ?? []))
    .map((connection) => ({
      type: 'tools',
      connection,
      tools: (now.get(connection) ?? []).map(({ name, definition }) => ({ name, definition })),
    }));
}

/** Makes the function that gives, for each next catalog, a `tools` event for each connection whose tools have changed. */
export function toolEvents(): (tools: readonly McpTool[]) => McpEvent[] {
  let latest: ByConnection = new Map();
  return (tools) => {
    const before = latest;
    latest = groupBy(tools, ({ connection }) => connection.name);
    return changes(before, latest);
  };
}
