import { defined } from '../data/values.js';
import type { ConnectionSettings } from '../index.js';
import { decode, flag, list, refine, unquoted, within, type Scope } from './codecs.js';
import { isFields, isScalar, type Fields } from './data.js';
import { fits } from './wildcards.js';

/** The tools of a server that may be used. */
export type ToolLists = Pick<ConnectionSettings, 'includeTools' | 'excludeTools'>;

/** What hosts call an allow-list. Copilot CLI's is `tools`. */
const ALLOWING = ['includeTools', 'enabledTools', 'allowedTools', 'tools'];

/** What hosts call a deny-list. */
export const DENYING = ['excludeTools', 'disabledTools', 'blockedTools'];

/** The keys of an entry that list tools. */
export const TOOL_LIST_KEYS = [...ALLOWING, ...DENYING];

/** Whether a `tools` key lists names. Some hosts keep each tool's settings under it instead. */
export function isNameList(tools: unknown): boolean {
  if (!Array.isArray(tools)) return typeof tools === 'string';
  return tools.length === 0 || tools.some(isScalar);
}

/** The tools that all of the lists admit. */
export function narrowest(...lists: readonly ToolLists[]): ToolLists {
  const allowing = lists.flatMap(({ includeTools }) => (includeTools ? [includeTools] : []));
  const denying = lists.flatMap(({ excludeTools }) => (excludeTools ? [excludeTools] : []));
  // A `?` stands for less than the `*` of a name that is itself a pattern.
  const covers = (pattern: string, name: string) =>
    !(pattern.includes('?') && name.includes('*')) && fits(pattern, name);
  const tests = allowing.map((names) => {
    const [exact, patterns] = [new Set(names), names.filter((name) => /[*?]/.test(name))];
    return (name: string) => exact.has(name) || patterns.some((it) => covers(it, name));
  });
  const admitted = allowing.flat().filter((name) => tests.every((admits) => admits(name)));
  return defined({
    includeTools: allowing.length > 0 ? [...new Set(admitted)] : undefined,
    excludeTools: denying.length > 0 ? [...new Set(denying.flat())] : undefined,
  });
}

/** The tools that are switched off where `tools` holds settings for each: a map by name, or a list with `name`. */
function switchedOff(scope: Scope, tools: unknown): ToolLists {
  const either = flag(scope.expand);
  const off = Object.entries(Object(tools) as Fields).flatMap(([key, value]) => {
    const settings = isFields(value) ? value : { enabled: value };
    const props = { enabled: either, disabled: either };
    const { enabled, disabled } = decode(within(scope, 'tools', key), props, settings);
    const name = Array.isArray(tools) ? settings.name : key;
    return (enabled === false || disabled) && typeof name === 'string' ? [name] : [];
  });
  return off.length > 0 ? { excludeTools: off } : {};
}

/** Decodes an entry's lists of tools. With `commas`, one comma-separated value may stand for one. */
export function toolListsOf(scope: Scope, fields: Fields, commas: boolean): ToolLists {
  return narrowest(
    ...TOOL_LIST_KEYS.map((key): ToolLists => {
      if (key === 'tools' && fields.tools != null && !isNameList(fields.tools)) {
        return switchedOff(scope, fields.tools);
      }
      // A name that kept its quotes, blanks or commas would match no tool, and so deny none.
      const codec = refine(list(scope.expand, commas || key === 'tools'), (items) =>
        items.flatMap((item) => item.split(',')).map((name) => unquoted(name.trim())),
      );
      const names = decode(scope, { [key]: codec }, fields)[key];
      if (DENYING.includes(key)) return { excludeTools: names };
      return key === 'tools' && names?.includes('*') ? {} : { includeTools: names };
    }),
  );
}
