import type { McpTool } from '../../model/tool.js';

/** Makes the function that gives a tool under a name. The same tool and name give the same object. */
export function renamer(): (tool: McpTool, name: string) => McpTool {
  let copies: WeakMap<McpTool, McpTool> | undefined;
  return (tool, name) => {
    if (name === tool.name) return tool;
    const known = (copies ??= new WeakMap()).get(tool);
    const copy = known?.name === name ? known : { ...tool, name };
    copies.set(tool, copy);
    return copy;
  };
}
