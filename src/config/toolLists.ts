import { defined } from '../data/values.js';
import type { ConnectionSettings } from '../index.js';
import { decode, list, type Scope } from './codecs.js';
import { isScalar, type Fields } from './data.js';

/** The tools of a server that may be used. */
export type ToolLists = Pick<ConnectionSettings, 'includeTools' | 'excludeTools'>;

/** What hosts call an allow-list. Copilot CLI's is `tools`. */
const ALLOWING = ['includeTools', 'enabledTools', 'allowedTools', 'tools'];
const DENYING = ['excludeTools', 'disabledTools', 'blockedTools'];

/** The keys of an entry that list tools. */
export const TOOL_LIST_KEYS = [...ALLOWING, ...DENYING];

/** Whether a `tools` key lists names. Some hosts keep each tool's settings under it instead. */
export function isNameList(tools: unknown): boolean {
  if (!Array.isArray(tools)) return typeof tools === 'string';
  return tools.length === 0 || tools.some(isScalar);
}

/** The tools that all of the lists admit. */
export function narrowest(...lists: readonly ToolLists[]): ToolLists {
  const [first, ...others] = lists.flatMap(({ includeTools }) =>
    includeTools ? [includeTools] : [],
  );
  const denying = lists.flatMap(({ excludeTools }) => (excludeTools ? [excludeTools] : []));
  return defined({
    includeTools: first?.filter((name) => others.every((other) => other.includes(name))),
    excludeTools: denying.length > 0 ? denying.flat() : undefined,
  });
}

/** Decodes an entry's lists of tools. With `commas`, one comma-separated value may stand for one. */
export function toolListsOf(scope: Scope, fields: Fields, commas: boolean): ToolLists {
  return narrowest(
    ...TOOL_LIST_KEYS.map((key): ToolLists => {
      if (key === 'tools' && fields.tools != null && !isNameList(fields.tools)) {
        scope.reading.warn(scope.place([key]), 'is ignored: it is no list of names.');
        return {};
      }
      const codec = list(scope.expand, commas || key === 'tools');
      const names = decode(scope, { [key]: codec }, fields)[key];
      if (DENYING.includes(key)) return { excludeTools: names };
      return key === 'tools' && names?.includes('*') ? {} : { includeTools: names };
    }),
  );
}
