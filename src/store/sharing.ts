import type { McpState, ToolEntry } from './state.js';

/** Compares by content, since events that were stored or posted between threads are copies. */
export function sameJson(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** The state with this tool list. Unchanged entries, and an unchanged list, keep their identity. */
export function withTools(state: McpState, tools: readonly ToolEntry[]): McpState {
  const before = new Map(state.tools.map((tool) => [tool.name, tool]));
  const shared = tools.map((tool) => {
    const old = before.get(tool.name);
    const same = old?.connection === tool.connection && sameJson(old.definition, tool.definition);
    return same ? old : tool;
  });
  const unchanged =
    shared.length === state.tools.length && shared.every((tool, at) => tool === state.tools[at]);
  return unchanged ? state : { ...state, tools: shared };
}
