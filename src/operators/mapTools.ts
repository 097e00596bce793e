import { distinctUntilChanged, map } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { memoizeItems } from '../data/memoize.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { sameItems } from '../data/values.js';
import type { Warn } from '../model/serverBehind.js';
import { toolWarnings, warnerOf, warningTo } from '../model/warnings.js';

type Tools = readonly McpTool[];

/** Gives a tool's replacement, the tool itself, or `undefined` to leave it out. */
export type ToolMapper = (
  tool: McpTool,
  helpers: {
    /** Emits a `warning` event for the tool's connection, once for each tool and text. Outside a client it does nothing. */
    readonly warn: (message: string) => void;
  },
) => McpTool | undefined;

/** What a mapper makes of a tool. If it fails, the tool is left out with a warning. */
export function replacementOf(mapper: ToolMapper, tool: McpTool, warn: Warn): McpTool | undefined {
  try {
    const mapped: Partial<McpTool> | undefined = mapper(tool, { warn });
    if (mapped === undefined) return undefined;
    if (typeof mapped?.invoke === 'function') return mapped as McpTool;
    // An async mapper must not also crash the process.
    Promise.resolve(mapped).catch(() => undefined);
    throw new Error('it must return a tool or undefined, and at once');
  } catch (error) {
    warn(`Tool "${tool.name}" is left out, because an operator threw: ${messageOf(error)}`);
    return undefined;
  }
}

/** Maps each list once, however many subscribe, and emits those that differ. `warn` is the client's, inside one. */
export function mapLists(project: (tools: Tools, warn: Warn | undefined) => Tools): ToolOperator {
  let results: WeakMap<Tools, Tools> | undefined;
  return (source) => {
    const warn = warnerOf(source);
    const projectOnce = (tools: Tools) => {
      const result = results?.get(tools) ?? project(tools, warn);
      (results ??= new WeakMap()).set(tools, result);
      return result;
    };
    return warningTo(warn, source.pipe(map(projectOnce), distinctUntilChanged(sameItems)));
  };
}

/**
 * Replaces each tool of a catalog, or leaves it out. The other operators are built on it.
 *
 * @remarks
 * A replacement is made once, so an unchanged tool keeps its identity; a tool that was left out is
 * asked about again with each list. A tool for which the mapper throws is left out, with a warning.
 * The lists are frozen, and an unchanged one is not emitted again.
 *
 * @example
 * ```ts
 * mapTools((tool, { warn }) => {
 *   if (tool.definition.description) return tool;
 *   warn(`"${tool.name}" is left out, because it has no description.`);
 *   return undefined;
 * });
 * ```
 */
export function mapTools(mapper: ToolMapper): ToolOperator {
  const warnerFor = toolWarnings();
  const mapAll = memoizeItems((tool: McpTool, warn: Warn | undefined) =>
    replacementOf(mapper, tool, warnerFor(tool, warn)),
  );
  return mapLists((tools, warn) =>
    Object.freeze(mapAll(tools, warn).filter((tool) => tool !== undefined)),
  );
}
