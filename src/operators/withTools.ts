import { byName } from '../data/byName.js';
import { serverBehind } from '../model/serverBehind.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { toolWarnings } from '../model/warnings.js';
import { mapLists } from './mapTools.js';

/**
 * Adds tools to the end of the catalog.
 *
 * @remarks
 * The operators after this one apply to them; `toolFilter`, naming and the operators before it do
 * not. A server's tool that has one of their names is left out, with a warning.
 *
 * @example
 * ```ts
 * createAsyncClient({ connections, operators: [withTools(clock), requireApproval(ask)] });
 * ```
 */
export function withTools(...added: readonly McpTool[]): ToolOperator {
  const warnerFor = toolWarnings();
  return mapLists((tools, warn) => {
    const taken = byName(added);
    const kept = tools.filter((tool) => {
      if (!taken.has(tool.name) || !serverBehind(tool.connection)) return true;
      warnerFor(tool, warn)(`Tool "${tool.name}" is left out, because a local tool has its name.`);
      return false;
    });
    return Object.freeze([...kept, ...added]);
  });
}
