import { distance } from 'fastest-levenshtein';
import type { Scope } from './codecs.js';
import { relaxed, type Fields } from './data.js';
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

/** What is said of a key that would be unsafe to ignore. */
export const UNKNOWN = 'looks like a restriction, but rxmcp has no such setting here.';
const SELECTS =
  'exclu|inclu|disabl|enabl|block|den[yi]|allow|hid[de]|filter|(black|white)list|ignor|forbid';
const SELECTS_TOOLS = new RegExp(`^(?=.*tool).*(${SELECTS})|^(${SELECTS})[a-z]{0,5}$`);

/** Whether a key is `known`, or a slip of the pen away from it. */
export const isNear = (key: string, known: string) =>
  key.length < 40 && distance(relaxed(key), relaxed(known)) <= (known.length > 5 ? 2 : 1);

/** Makes a mistake of a key that is nearly one of `known`, in a map whose other keys are the host's own. */
export function refuseNearMisses(scope: Scope, map: Fields, known: readonly string[]): void {
  for (const key of Object.keys(map).filter((it) => !known.includes(it))) {
    const meant = known.find((it) => isNear(key, it));
    if (meant) scope.reading.fail(scope.place([key]), `${UNKNOWN} Did you mean ${meant}?`);
  }
}

/** Reports a key that rxmcp does not have. One that looks like a restriction is a mistake. */
export function unknownKey(reading: Reading, place: string, key: string, warning: string): void {
  const name = relaxed(key);
  const meant = RESTRICTING.find((known) => isNear(key, known));
  const isToolList = name.length < 32 && SELECTS_TOOLS.test(name) && !/always|auto/.test(name);
  if (meant === undefined && !isToolList) return reading.warn(place, warning);
  const advice =
    meant && relaxed(meant) === name
      ? 'Put it directly in the entry of the server that it is for.'
      : `Did you mean ${meant ?? 'includeTools or excludeTools'}?`;
  reading.fail(place, `${UNKNOWN} ${advice}`);
}
