import { memoize } from '../data/memoize.js';
import type { McpTool } from '../model/tool.js';
import { findByName } from '../data/byName.js';

/**
 * Indexes one connection's tools in a catalog by its server's own names. Where an operator has added
 * an alias of a tool, the name goes to the original.
 *
 * @param named - Gives the tools as they were named, before the user's operators.
 */
export function byOwnName(connection: string, named: () => readonly McpTool[]) {
  const isOriginal = ({ name, definition }: McpTool) =>
    findByName(named(), name)?.definition.name === definition.name;
  return memoize((tools: readonly McpTool[]): ReadonlyMap<string, McpTool> => {
    const own = new Map<string, McpTool>();
    for (const tool of tools) {
      if (tool.connection.name !== connection) continue;
      if (!own.has(tool.definition.name) || isOriginal(tool)) own.set(tool.definition.name, tool);
    }
    return own;
  });
}
