import { distance } from 'fastest-levenshtein';
import { relaxed } from './data.js';
import type { Reading } from './reading.js';
import { TOOL_LIST_KEYS } from './toolLists.js';

/** The keys that take something away. Ignoring one of them would offer more than the file means to. */
const RESTRICTING = [
  ...TOOL_LIST_KEYS,
  'disabled',
  'enabled',
  'scopes',
  'maxScope',
  'expectedIssuer',
];
const SELECTS =
  'exclu|inclu|disabl|enabl|block|den[yi]|allow|hid[de]|filter|(black|white)list|ignor|forbid';
const SELECTS_TOOLS = new RegExp(`^(?=.*tool).*(${SELECTS})|^(${SELECTS})[a-z]{0,5}$`);

/** Reports a key that rxmcp does not have. One that looks like a restriction is a mistake. */
export function unknownKey(reading: Reading, place: string, key: string, warning: string): void {
  const name = relaxed(key);
  const isNear = (known: string) => distance(name, relaxed(known)) <= (known.length > 5 ? 2 : 1);
  const meant = name.length < 32 ? RESTRICTING.find(isNear) : undefined;
  const isToolList = name.length < 32 && SELECTS_TOOLS.test(name) && !/always|auto/.test(name);
  if (meant === undefined && !isToolList) return reading.warn(place, warning);
  const advice =
    meant && relaxed(meant) === name
      ? 'Put it directly in the entry of the server that it is for.'
      : `Did you mean ${meant ?? 'includeTools or excludeTools'}?`;
  reading.fail(place, `looks like a restriction, but rxmcp has no such setting here. ${advice}`);
}
