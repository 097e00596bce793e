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
