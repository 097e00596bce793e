/**
 * A table of what is in flight.
 *
 * @remarks
 * V8 keeps the tables that a busy `Map` or `Set` has outgrown, with their entries, until its next full
 * collection. That would move each ended call to the old heap, and double its cost. So an entry here
 * is a box, which is emptied when it leaves. An empty roster holds no table, since a client has many.
 */
export class Roster<V extends object, K extends string | number = number> {
  #boxes: Map<K, { value: V | undefined }> | undefined;
  #lastKey = 0;

  get size(): number {
    return this.#boxes?.size ?? 0;
  }

  get(key: K): V | undefined {
    return this.#boxes?.get(key)?.value;
  }

  set(key: K, value: V): void {
    (this.#boxes ??= new Map()).set(key, { value });
  }

  /** Adds a value that needs no key, and gives the function that removes it. */
  enter(this: Roster<V>, value: V): () => void {
    const key = ++this.#lastKey;
    this.set(key, value);
    return () => void this.delete(key);
  }

  delete(key: K): boolean {
    const box = this.#boxes?.get(key);
    if (!box) return false;
    box.value = undefined;
    if (this.size === 1) this.clear();
    else this.#boxes?.delete(key);
    return true;
  }

  clear(): void {
    this.#boxes = undefined;
  }

  /** A copy, oldest first. */
  values(): V[] {
    // `Array.from` with a function takes several times as long, and each event comes here.
    const values: V[] = [];
    this.#boxes?.forEach(({ value }) => values.push(value as V));
    return values;
  }
}
