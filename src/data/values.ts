import { memoize } from './memoize.js';

/** Whether `value` is an object that is not an array. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Compares arrays, plain objects, URLs and bytes by content. Functions and other instances, which have state, compare by identity. */
export function sameData<T>(a: T, b: T): boolean {
  if (Object.is(a, b)) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameData(item, b[index]));
  }
  if (!isPlain(a) || !isPlain(b)) {
    if (a instanceof URL && b instanceof URL) return a.href === b.href;
    return a instanceof Uint8Array && b instanceof Uint8Array && sameItems([...a], [...b]);
  }
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && sameData(a[key], b[key]))
  );
}

/** Whether two lists hold the very same objects in the same order. */
export function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a === b || (a.length === b.length && a.every((item, index) => item === b[index]));
}

/** The items of an immutable list by name. */
export const byName = memoize((items: readonly { readonly name: string }[]) => {
  const index = new Map<string, unknown>();
  for (const item of items) index.set(item.name, item);
  return index;
});

/** Searching a list this often costs less than its index does. */
const MAX_SEARCHES = 16;
const searchesOf = memoize<object, { count: number }>(() => ({ count: 0 }));

/** Finds an item of an immutable list, in constant time once the list is in use. */
export function findByName<T extends { readonly name: string }>(
  items: readonly T[],
  name: string,
): T | undefined {
  const isSearched = items.length <= MAX_SEARCHES || searchesOf(items).count++ < MAX_SEARCHES;
  return isSearched
    ? items.findLast((item) => item.name === name)
    : (byName(items).get(name) as T | undefined);
}

/** An object without its `undefined` values, so that spreading it hides no default. */
export function defined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

/** Cuts text from a server to a length that suits a message. */
export function excerpt(text: string, length = 200): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** Percent escapes as the bytes that they stand for. Unlike `decodeURIComponent`, it never throws. */
export const unescapeBytes = (text: string): string =>
  text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
