import type { ToolFilter, ToolOperator } from '../core/tool.js';
import { eachTool, mapLists } from './mapTools.js';

/**
 * Keeps the tools that a predicate accepts.
 *
 * @remarks
 * The predicate runs once for each tool of each new list, not at each call. A tool for which it
 * throws is left out, with a warning.
 *
 * @example
 * ```ts
 * filterTools((connection, tool) => connection.name === 'files' && !tool.name.startsWith('delete'));
 * ```
 */
export function filterTools(filter: ToolFilter): ToolOperator {
  return mapLists(
    eachTool('the filter', (tool) => {
      const verdict: unknown = filter(tool.connection, tool.definition);
      // A promise is truthy, so an async filter would let everything through.
      if (verdict instanceof Promise) throw new Error('it must return a boolean, not a promise');
      return verdict ? tool : undefined;
    }),
  );
}
