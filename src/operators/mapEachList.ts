import type { McpTool, ToolOperator } from '../model/tool.js';
import { oncePerTool } from '../model/warnings.js';
import { listMapper, mapLists, type ToolMapper } from './mapTools.js';

/**
 * A `mapTools` that is made anew for each list, for an operator that judges tools again or by
 * their neighbours. `plan` runs once for each list, and gives nothing to keep the list as it is.
 */
export function mapEachList(
  plan: (tools: readonly McpTool[]) => ToolMapper | undefined,
): ToolOperator {
  const once = oncePerTool();
  return mapLists((tools) => {
    const mapper = plan(tools);
    if (!mapper) return Object.isFrozen(tools) ? tools : Object.freeze([...tools]);
    return listMapper((tool, { warn }) => mapper(tool, { warn: once(tool, warn) }))(tools);
  });
}
