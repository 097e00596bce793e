import type { McpTool, ToolOperator } from '../model/tool.js';
import { memoize } from '../data/memoize.js';
import { mapEachList } from './mapEachList.js';
import { isSafeName, safeName } from '../catalog/names/safeName.js';

/**
 * Gives tools names that OpenAI, Anthropic and Gemini all accept: `^[a-zA-Z_][a-zA-Z0-9_]{0,63}$`.
 *
 * @remarks
 * A name that fits stays, and punctuation becomes `_`. A name that would lose letters, or whose
 * place is taken, ends in a digest of the whole. A name once given never goes to another tool while
 * the operator lives.
 *
 * @example
 * ```ts
 * mcp.view(portableNames()); // files.read becomes files_read
 * ```
 */
export function portableNames(): ToolOperator {
  const given = new Map<string, string>();
  const taken = new Set<string>();
  const rename = memoize((tool: McpTool): McpTool => {
    const owner = JSON.stringify([tool.connection.name, tool.definition.name, tool.name]);
    const name = given.get(owner) ?? safeName(tool.name, taken, 'tool');
    given.set(owner, name);
    taken.add(name);
    return name === tool.name ? tool : { ...tool, name };
  });
  return mapEachList((tools) => {
    // These choose first, so that `a-b` does not take the name of `a_b`.
    tools.filter((tool) => isSafeName(tool.name)).forEach(rename);
    return () => rename;
  });
}
