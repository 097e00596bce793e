const MAX_LENGTH = 64;

/** The end of a name that fits beside `extra` other characters. It never starts inside a surrogate pair. */
export function fitName(name: string, extra = 0): string {
  const length = MAX_LENGTH - extra;
  return name.length <= length ? name : name.slice(-length).replace(/^[\udc00-\udfff]/, '');
}

/** Gives out names for good: to the first who wants one as it is, and to the next as `alt_1_…`, `alt_2_…`. */
export class NameTable {
  /** Who has each name: a group, such as a connection, and a member of it. */
  readonly #owners = new Map<string, readonly [string, string]>();
  #alternatives: Map<string, string> | undefined;
  #counts: Map<string, number> | undefined;

  /** Gives `wanted` to this member, unless another has it. */
  reserve(wanted: string, group: string, member: string): boolean {
    const owner = this.#owners.get(wanted);
    if (!owner) this.#owners.set(wanted, [group, member]);
    return !owner || (owner[0] === group && owner[1] === member);
  }

  /** This member's name, the same each time. */
  claim(wanted: string, group: string, member: string): string {
    if (this.reserve(wanted, group, member)) return wanted;
    const key = JSON.stringify([group, member]);
    const name = this.#alternatives?.get(key) ?? this.#freeAlternative(wanted);
    (this.#alternatives ??= new Map()).set(key, name);
    this.#owners.set(name, [group, member]);
    return name;
  }

  #freeAlternative(wanted: string): string {
    for (let count = (this.#counts?.get(wanted) ?? 0) + 1; ; count++) {
      const prefix = `alt_${count}_`;
      const name = prefix + fitName(wanted, prefix.length);
      (this.#counts ??= new Map()).set(wanted, count);
      if (!this.#owners.has(name)) return name;
    }
  }
}
