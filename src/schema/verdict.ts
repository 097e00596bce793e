import { memoize } from '../data/memoize.js';
import { excerpt } from '../data/text.js';

/** The value fits. */
export const FITS = Symbol();
/** Whether it fits depends on a rule that was skipped. */
export const UNKNOWN = Symbol();

/** A rule that the value breaks, or one that its member `key` does. Most are never shown, so words are made late. */
export type Mismatch =
  | { readonly rule: () => string; readonly causes?: readonly Mismatch[] }
  | { readonly key: string | number; readonly inner: Mismatch };

/** What a rule says about a value. With a third answer, a skipped rule cannot become a mismatch under `not`. */
export type Verdict = typeof FITS | typeof UNKNOWN | Mismatch;

/** Whether a verdict is a certain no. */
export const isMismatch = (verdict: Verdict): verdict is Mismatch => typeof verdict === 'object';

/** The verdict on a member, as one on its holder. */
export function at(key: string | number, inner: Verdict): Verdict {
  return isMismatch(inner) ? { key, inner } : inner;
}

/** The verdict of all of these together. It stops at the first mismatch. */
export function every<T>(items: readonly T[], check: (item: T, index: number) => Verdict): Verdict {
  let result: Verdict = FITS;
  for (let index = 0; index < items.length; index++) {
    const verdict = check(items[index] as T, index);
    if (isMismatch(verdict)) return verdict;
    if (verdict === UNKNOWN) result = UNKNOWN;
  }
  return result;
}

const MAX_QUOTED = 50;
const firstEntries = memoize((value: object) =>
  Object.keys(Array.isArray(value) ? value.slice(0, MAX_QUOTED + 1) : value)
    .slice(0, MAX_QUOTED + 1)
    .map((key) => [key, (value as Record<string, unknown>)[key]] as const),
);

/** A value from a schema, for a message. What is nested in it is left out. */
export function quote(value: unknown, levels = 2): string {
  if (typeof value === 'string') return JSON.stringify(excerpt(value, 100));
  if (typeof value !== 'object' || value === null) return String(value);
  const isList = Array.isArray(value);
  if (levels === 0) return isList ? '[…]' : '{…}';
  const entries = firstEntries(value);
  const shown = entries
    .slice(0, MAX_QUOTED)
    .map(([key, item]) => (isList ? '' : `${quote(key)}: `) + quote(item, levels - 1));
  if (shown.length < entries.length) shown.push('…');
  return excerpt(isList ? `[${shown.join(', ')}]` : `{${shown.join(', ')}}`, 600);
}

const depthOf = (mismatch: Mismatch): number =>
  'key' in mismatch ? 1 + depthOf(mismatch.inner) : 0;

/** Names the place, as a JSON Pointer, and the rule. Of a union's causes it shows those that got furthest. */
export function describe(mismatch: Mismatch, place = '#', levels = 2): string {
  if ('key' in mismatch) {
    const token = excerpt(String(mismatch.key), 60).replaceAll('~', '~0').replaceAll('/', '~1');
    return describe(mismatch.inner, `${place}/${token}`, levels);
  }
  const causes = (levels > 0 ? (mismatch.causes ?? []) : [])
    .toSorted((a, b) => depthOf(b) - depthOf(a))
    .slice(0, 5)
    .map((cause) => describe(cause, place, levels - 1));
  const where = place.length > 300 ? `#/…${place.slice(-300)}` : place;
  return `${where}: ${mismatch.rule()}${causes.length > 0 ? ` (${causes.join('; ')})` : ''}`;
}
