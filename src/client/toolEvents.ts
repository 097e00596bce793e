import type { McpEvent } from '../model/events.js';
import type { McpTool } from '../model/tool.js';
import { sameItems } from '../data/values.js';

type Shares = ReadonlyMap<string, readonly McpTool[]>;

function byConnection(tools: readonly McpTool[]): Shares {
  const shares = new Map<string, McpTool[]>();
  for (const tool of tools) {
    const share = shares.get(tool.connection.name);
    if (share) share.push(tool);
    else shares.set(tool.connection.name, [tool]);
  }
  return shares;
}

function changes(before: Shares, now: Shares): McpEvent[] {
  return [...new Set([...before.keys(), ...now.keys()])]
    .filter((connection) => !sameItems(before.get(connection) ?? [], now.get(connection) ?? []))
    .map((connection) => ({
      type: 'tools',
      connection,
      tools: (now.get(connection) ?? []).map(({ name, definition }) => ({ name, definition })),
    }));
}

/** Makes the function that gives, for each next catalog, a `tools` event for each connection whose share has changed. */
export function toolEvents(): (tools: readonly McpTool[]) => McpEvent[] {
  let shares: Shares = new Map();
  return (tools) => changes(shares, (shares = byConnection(tools)));
}
