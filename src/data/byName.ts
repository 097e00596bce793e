import { memoize } from './memoize.js';

/** The items of an immutable list by name. */
export const byName = memoize((items: readonly { readonly name: string }[]) => {
  const index = new Map<string, unknown>();
  for (const item of items) index.set(item.name, item);
  return index;
});

/** Searching a list this often costs less than its index does, which counts for a list that is made for one request. */
const MAX_SEARCHES = 16;
const searchesOf = memoize<object, { count: number }>(() => ({ count: 0 }));

/** The lists that {@link joinDistinct} has made, each with its parts. */
const partsOf = new WeakMap<object, readonly (readonly unknown[])[]>();

/** Joins immutable lists in which no name stands twice. The result is searched through them, so that an index of theirs serves it too. */
export function joinDistinct<T>(parts: readonly (readonly T[])[]): readonly T[] {
  // Joining a frozen array as it is takes several times as long as copying it first.
  const joined = Object.freeze(([] as T[]).concat(...parts.map((part) => [...part])));
  partsOf.set(joined, parts);
  return joined;
}

/** Whether no name stands twice in an immutable list. */
export function hasDistinctNames(items: readonly { readonly name: string }[]): boolean {
  return partsOf.has(items) || byName(items).size === items.length;
}

/** Finds an item of an immutable list, in constant time once the list is in use. */
export function findByName<T extends { readonly name: string }>(
  items: readonly T[],
  name: string,
): T | undefined {
  const parts = partsOf.get(items) as (readonly T[])[] | undefined;
  if (parts)
    return parts.reduce<T | undefined>((found, part) => found ?? findByName(part, name), undefined);
  const isSearched = items.length <= MAX_SEARCHES || searchesOf(items).count++ < MAX_SEARCHES;
  return isSearched
    ? items.findLast((item) => item.name === name)
    : (byName(items).get(name) as T | undefined);
}
