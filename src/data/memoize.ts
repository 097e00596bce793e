/** Makes a value at its first use. */
export function lazily<V extends object>(make: () => V): () => V {
  let value: V | undefined;
  return () => (value ??= make());
}

/** Computes a result once for each object, and keeps it for as long as that object lives. */
export function memoize<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  let results: WeakMap<K, V> | undefined;
  return (key) => {
    results ??= new WeakMap();
    const known = results.get(key);
    if (known !== undefined || results.has(key)) return known as V;
    const result = compute(key);
    results.set(key, result);
    return result;
  };
}

/**
 * Maps a series of lists, and computes a result once for each item. `undefined` is not kept.
 *
 * @remarks
 * Most catalogs never change, and a table of 10,000 results costs more than they do. So the first
 * list is entered in the table only when a second comes.
 */
export function memoizeItems<K extends object, V, Extra = void>(
  compute: (item: K, extra: Extra) => V,
): (items: readonly K[], extra: Extra) => readonly V[] {
  let first: { readonly items: readonly K[]; readonly results: readonly V[] } | undefined;
  let table: WeakMap<K, V | undefined> | undefined;
  return (items, extra) => {
    if (!table && !first?.items.length) {
      first = { items: [...items], results: items.map((item) => compute(item, extra)) };
      return first.results;
    }
    const known = (table ??= new WeakMap(first?.items.map((item, i) => [item, first?.results[i]])));
    first = undefined;
    return items.map((item) => {
      const result = known.get(item) ?? compute(item, extra);
      known.set(item, result);
      return result;
    });
  };
}
