import { isPending } from '../rx/answer.js';
import { messageOf } from '../model/errors.js';
import type { ToolFilter, ToolOperator } from '../model/tool.js';
import { mapEachList } from './mapEachList.js';

/**
 * Keeps the tools that a predicate accepts.
 *
 * @remarks
 * The predicate runs once for each tool of each new list, not at each call. A tool for which it
 * throws, or gives a promise or an Observable, is left out, with a warning.
 *
 * @example
 * ```ts
 * filterTools((connection, tool) => connection.name === 'files' && !tool.name.startsWith('delete'));
 * ```
 */
export function filterTools(filter: ToolFilter): ToolOperator {
  return mapEachList(() => () => (tool, { warn }) => {
    try {
      const verdict: unknown = filter(tool.connection, tool.definition);
      if (!isPending(verdict)) return verdict ? tool : undefined;
      // Both are truthy, so such a filter would let everything through.
      Promise.resolve(verdict).catch(() => undefined);
      throw new Error('it must return a boolean, not a promise or an Observable');
    } catch (error) {
      warn(`Tool "${tool.name}" is left out, because the filter threw: ${messageOf(error)}`);
      return undefined;
    }
  });
}
