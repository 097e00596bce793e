import { distinctUntilChanged, map } from 'rxjs';
import { memoize } from '../data/memoize.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { sameItems } from '../data/values.js';

/**
 * Adds tools to the end of the catalog.
 *
 * @remarks
 * The operators after this one apply to them; `toolFilter`, naming and the operators before it do
 * not. Their names must differ from those in the catalog.
 *
 * @example
 * ```ts
 * createAsyncClient({ connections, operators: [withTools(clock), requireApproval(ask)] });
 * ```
 */
export function withTools(...added: readonly McpTool[]): ToolOperator {
  const extend = memoize((tools: readonly McpTool[]) => Object.freeze([...tools, ...added]));
  return (source) => source.pipe(map(extend), distinctUntilChanged(sameItems));
}
