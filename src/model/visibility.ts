import type { McpTool } from './tool.js';
import { isRecord } from '../data/values.js';

/** Whether a model may see and call a tool. MCP Apps marks those that are only for a server's own page. */
export function isForModels({ definition }: Pick<McpTool, 'definition'>): boolean {
  const ui = definition._meta?.ui;
  const visibility = isRecord(ui) ? ui.visibility : undefined;
  return visibility === undefined || visibility === null || [visibility].flat().includes('model');
}
