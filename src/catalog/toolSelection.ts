import type { Tool } from '@modelcontextprotocol/client';
import { identity } from 'rxjs';
import type { Setup } from '../connection/setup.js';
import type { ConnectionSettings } from '../client/options.js';
import { addIfNew } from '../data/values.js';
import { plainName, serverName } from './names/spelling.js';

const isPattern = (name: string) => /[*?]/.test(name);

/** Whether a name fits a pattern with `*` and `?`. Each part takes the first place that it can, so no name makes it slow. */
function patternTest(pattern: string): (name: string) => boolean {
  const literal = (part: string) => part.replace(/[$()+.[-^{-}]/g, '\\$&').replaceAll('?', '.');
  const parts = pattern.split('*').map(literal);
  const anchored = (part: string, index: number) =>
    `${index === 0 ? '^' : ''}${part}${index === parts.length - 1 ? '$' : ''}`;
  const searches = parts.map((part, index) => new RegExp(anchored(part, index), 'gs'));
  return (name) => {
    let from = 0;
    return searches.every((search) => {
      search.lastIndex = from;
      const found = search.test(name);
      from = search.lastIndex;
      return found;
    });
  };
}

function listTest(names: readonly string[]): (name: string) => boolean {
  const exact = new Set(names);
  const patterns = names.filter(isPattern).map(patternTest);
  return (name) => exact.has(name) || patterns.some((fits) => fits(name));
}

/**
 * The items that can only mean names under `serverPrefix()`, such as `db_drop` where `db` has no tool
 * of that name. They hold under any naming, since one file serves clients with and without prefixes.
 */
function prefixedNames(connection: string, items: readonly string[], own: readonly string[]) {
  const spellings = own.flatMap((name) => [name, plainName(name)]);
  return items
    .filter((item) => !isPattern(item) || item.startsWith(plainName(`${connection}_`)))
    .filter((item) => !spellings.some(listTest([item])));
}

/** The lists of one connection. */
export interface ToolSelection {
  /** Keeps the wanted ones of the server's tools. */
  readonly select: Setup['select'];
  /** Whether `excludeTools` has a name. It is also asked about public names, which are given later. */
  readonly isExcluded: ((name: string) => boolean) | undefined;
}

/** Applies `includeTools` and `excludeTools`. A name that matches nothing may be a slip that leaves a tool open, so it is reported. */
export function toolSelection(
  connection: string,
  { includeTools, excludeTools = [] }: ConnectionSettings,
): ToolSelection {
  if (!includeTools && excludeTools.length === 0)
    return { select: identity, isExcluded: undefined };
  const isIncluded = includeTools ? listTest(includeTools) : () => true;
  const isExcluded = listTest(excludeTools);
  const wanted = ({ name }: Tool) =>
    isIncluded(name) && !isExcluded(name) && !isExcluded(plainName(name));
  const reported = new Set<string>();

  const select: Setup['select'] = (tools, warn) => {
    const own = tools.map(({ name }) => name);
    const spellings = own.flatMap((name) => [name, plainName(name), serverName(connection, name)]);
    const lists = [
      ['includeTools', includeTools ?? [], new Set(own)],
      ['excludeTools', excludeTools, new Set(spellings)],
    ] as const;
    for (const [key, names, known] of lists)
      for (const name of names)
        if (!known.has(name) && !isPattern(name) && addIfNew(reported, name))
          warn(
            `${key} has "${name}", but the server lists no such tool. Use the server's own spelling.`,
          );
    const isExcludedAsPrefixed = listTest(prefixedNames(connection, excludeTools, own));
    return tools.filter(
      (tool) => wanted(tool) && !isExcludedAsPrefixed(serverName(connection, tool.name)),
    );
  };
  return { select, isExcluded: excludeTools.length > 0 ? isExcluded : undefined };
}
