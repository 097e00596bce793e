import { merge, type Observable } from 'rxjs';
import type { Servers } from '../call/origin.js';
import type { Runtime } from '../client/runtime.js';
import type { Connection } from '../connection/connection.js';
import { sameItems } from '../data/values.js';
import type { McpClientError } from '../model/errors.js';
import type { Backing } from './catalog.js';

/** Where a connection of merged sources comes from. */
interface Source {
  readonly backing: Backing;
  /** Its name there. */
  readonly name: string;
  readonly client: Runtime;
  /** Its name in its client, which differs from `name` if that source is a merge too. */
  readonly ownName: string;
}

/** The servers of several sources. One whose name an earlier source has is known as `NAME_2`, for as long as the merge lives. */
export class MergedServers implements Servers {
  readonly changes$: Observable<unknown>;
  readonly #sources = new Map<string, Source>();
  #entered: { readonly maps: readonly object[]; readonly all: Map<string, Connection> } | undefined;

  constructor(private readonly backings: readonly Backing[]) {
    this.changes$ = merge(...backings.map(({ servers }) => servers.changes$));
  }

  get connections(): ReadonlyMap<string, Connection> {
    return this.enterAll();
  }

  /** Names the connections that are new, those of earlier sources first. */
  enterAll(): ReadonlyMap<string, Connection> {
    // A source gives the same map until its connections change.
    const maps = this.backings.map(({ servers }) => servers.connections);
    if (this.#entered && sameItems(maps, this.#entered.maps)) return this.#entered.all;
    const all = new Map<string, Connection>();
    for (const backing of this.backings)
      for (const [name, connection] of backing.servers.connections)
        all.set(this.#enter(backing, name, connection), connection);
    this.#entered = { maps, all };
    return all;
  }

  /** The name by which one source's connection is known here. */
  nameOf(backing: Backing, name: string): string {
    const connection = backing.servers.connections.get(name);
    return connection ? this.#enter(backing, name, connection) : name;
  }

  /** The reverse of {@link MergedServers.nameOf}. */
  readonly ownNameOf = (name: string): string => this.#sources.get(name)?.ownName ?? name;

  readonly runtimeOf = (name: string): Runtime | undefined => this.#sources.get(name)?.client;

  whyAbsent(name: string): McpClientError | undefined {
    const source = this.#sources.get(name);
    return source?.backing.servers.whyAbsent(source.name);
  }

  afterChanges(): Observable<never> | undefined {
    const waits = this.backings.flatMap(({ servers }) => servers.afterChanges() ?? []);
    return waits.length > 0 ? merge(...waits) : undefined;
  }

  /** Views of one client have the same connections, and those keep one name. */
  #enter(backing: Backing, name: string, { name: ownName }: Connection): string {
    const client = backing.servers.runtimeOf?.(name) ?? backing.runtime;
    for (let count = 1; ; count++) {
      const known = count === 1 ? name : `${name}_${count}`;
      const source = this.#sources.get(known) ?? { backing, name, client, ownName };
      this.#sources.set(known, source);
      if (source.client === client && source.ownName === ownName) return known;
    }
  }
}
