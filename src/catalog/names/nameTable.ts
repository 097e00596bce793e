import { digestedName, fitName, serverName } from './spelling.js';

/** Who has a name: a group, such as a connection, and a member of it. */
export type Owner = readonly [group: string, member: string];

const keyOf = (owner: Owner) => JSON.stringify(owner);

function alternative(wanted: string, count: number): string {
  const prefix = `alt_${count}_`;
  return prefix + fitName(wanted, prefix.length);
}

/**
 * Gives out names: to the first who wants one as it is, and to the next as `alt_1_…`, `alt_2_…`.
 * A name never goes to a second owner, not even once it has been withdrawn.
 */
export class NameTable {
  readonly #owners = new Map<string, Owner>();
  /** The names of those who do not have the one that they wanted. */
  #others: Map<string, string> | undefined;
  #counts: Map<string, number> | undefined;

  /** @param firstOwnerOf - Knows the names that were given before the table was made. */
  constructor(private readonly firstOwnerOf?: (name: string) => Owner | undefined) {}

  ownerOf(name: string): Owner | undefined {
    return this.#owners.get(name) ?? this.firstOwnerOf?.(name);
  }

  /** Those who were given a name, or an alternative of it. */
  holdersOf(wanted: string): Owner[] {
    const length = this.#counts?.get(wanted) ?? 0;
    const names = [wanted, ...Array.from({ length }, (_, index) => alternative(wanted, index + 1))];
    return names.map((name) => this.ownerOf(name)).filter((owner) => owner !== undefined);
  }

  /** Gives `wanted` to this owner, unless another has it. */
  reserve(wanted: string, owner: Owner): boolean {
    const holder = this.ownerOf(wanted);
    if (!holder) this.#owners.set(wanted, owner);
    return !holder || (holder[0] === owner[0] && holder[1] === owner[1]);
  }

  /** This owner's name: the same each time, until it is withdrawn. */
  claim(wanted: string, owner: Owner): string {
    const other = this.#others?.get(keyOf(owner));
    if (other !== undefined) return other;
    return this.reserve(wanted, owner) ? wanted : this.#give(this.#freeAlternative(wanted), owner);
  }

  /**
   * Withdraws an owner's name, and gives it the one that its tool has under `serverPrefix()`.
   *
   * @param avoid - A name that it must not get or keep, so that it gets a digest instead.
   */
  nameAfterServer(owner: Owner, connection: string, tool: string, avoid?: string): void {
    const digested = digestedName(connection, tool);
    const free = [serverName(connection, tool), digested].find(
      (name) => name !== avoid && this.reserve(name, owner),
    );
    this.#give(free ?? this.#freeAlternative(digested), owner);
  }

  #give(name: string, owner: Owner): string {
    (this.#others ??= new Map()).set(keyOf(owner), name);
    this.#owners.set(name, owner);
    return name;
  }

  #freeAlternative(wanted: string): string {
    for (let count = (this.#counts?.get(wanted) ?? 0) + 1; ; count++) {
      const name = alternative(wanted, count);
      (this.#counts ??= new Map()).set(wanted, count);
      if (!this.ownerOf(name)) return name;
    }
  }
}
