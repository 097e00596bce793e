import type { McpTool, ToolOperator } from '../model/tool.js';
import { toolWarnings } from '../model/warnings.js';
import { mapLists, replacementOf, type ToolMapper } from './mapTools.js';

/**
 * A `mapTools` that is made anew for each list, for an operator that looks at tools again or at
 * their neighbours. `plan` runs once for each list, and gives nothing to keep the list as it is.
 */
export function mapEachList(
  plan: (tools: readonly McpTool[]) => ((index: number) => ToolMapper) | undefined,
): ToolOperator {
  const warnerFor = toolWarnings();
  return mapLists((tools, warn) => {
    const mapperAt = plan(tools);
    if (!mapperAt) return Object.isFrozen(tools) ? tools : Object.freeze([...tools]);
    const mapped = tools.map((tool, at) =>
      replacementOf(mapperAt(at), tool, warnerFor(tool, warn)),
    );
    return Object.freeze(mapped.filter((tool) => tool !== undefined));
  });
}
