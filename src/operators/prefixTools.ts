import type { McpTool, PrefixGenerator, ToolOperator } from '../core/tool.js';
import { claimNames } from './claimNames.js';
import { eachTool, mapLists } from './mapTools.js';
import { defaultPrefixGenerator } from './prefixGenerators.js';

/**
 * Gives each tool its public name.
 *
 * @remarks
 * A duplicate name in the first list is a `duplicate-tool` error. Later, the newcomer is left out
 * with a warning, and a name once given never goes to another connection's tool. A tool for which
 * the generator throws is left out, with a warning.
 *
 * @example
 * ```ts
 * prefixTools((connection, tool) => `${connection.initializeResult.serverInfo.name}_${tool.name}`);
 * ```
 */
export function prefixTools(generator: PrefixGenerator = defaultPrefixGenerator()): ToolOperator {
  const rename = (tool: McpTool) => {
    const name: unknown = generator(tool.connection, tool.definition);
    if (typeof name !== 'string' || name === '') throw new Error('it must return a name');
    return name === tool.name ? tool : { ...tool, name };
  };
  const renameAll = eachTool('the prefix generator', rename, { once: true });
  const claim = claimNames(true);
  return mapLists((tools) => claim(renameAll(tools)));
}
