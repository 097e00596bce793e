import { memoize } from '../data/memoize.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { mapEachList } from './mapEachList.js';
import { digestedName } from './prefixGenerators.js';

const keyOf = ({ connection, definition }: McpTool) =>
  JSON.stringify([connection.name, definition.name]);

const withDigest = memoize((tool: McpTool) => ({
  ...tool,
  name: digestedName(tool.connection.name, tool.definition.name),
}));

/** Follows `serverPrefix()`. Where it has given two of one server's tools one name, the newcomer gets a digest for as long as it is listed. */
export function separateLookalikes(): ToolOperator {
  /** For each tool of the last list, whether it has a digest. */
  let digested = new Map<string, boolean>();
  return mapEachList((tools) => {
    const before = digested;
    const now = (digested = new Map<string, boolean>());
    const taken = new Set<string>();
    const settle = (tool: McpTool) => {
      const key = keyOf(tool);
      if (now.has(key)) return;
      const name = JSON.stringify([tool.connection.name, tool.name]);
      now.set(key, before.get(key) === true || taken.size === taken.add(name).size);
    };
    tools.filter((tool) => before.has(keyOf(tool))).forEach(settle);
    // Of those that come together, the one whose name was not rewritten chooses first.
    tools.filter(({ name, definition }) => name.endsWith(definition.name)).forEach(settle);
    tools.forEach(settle);
    return (tool) => (now.get(keyOf(tool)) ? withDigest(tool) : tool);
  });
}
