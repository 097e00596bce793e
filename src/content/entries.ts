import { map, of, switchMap, type Observable } from 'rxjs';
import { digest } from '../data/digest.js';
import { memoize } from '../data/memoize.js';
import { excerpt } from '../data/values.js';
import { McpClientError, type ConnectionInfo, type McpConnection } from '../index.js';
import type { ContentEntry } from './types.js';

/** How one kind of list becomes entries. */
export interface Kind<Definition> {
  readonly list: (connection: McpConnection) => Observable<readonly Definition[]>;
  readonly nameOf: (connection: string, definition: Definition) => string;
  readonly isAllowed: (connection: ConnectionInfo, definition: Definition) => boolean;
}

/** One connection's allowed entries. An entry keeps its identity for as long as its definition does. */
export function entriesOf<Definition extends object>({
  list,
  nameOf,
  isAllowed,
}: Kind<Definition>) {
  const entryFor = memoize((connection: ConnectionInfo) =>
    memoize((definition: Definition): ContentEntry<Definition> => {
      return { name: nameOf(connection.name, definition), connection, definition };
    }),
  );
  const allowedOf = (definitions: readonly Definition[]) => (info: ConnectionInfo) =>
    definitions.filter((each) => isAllowed(info, each)).map(entryFor(info));
  return (connection: McpConnection) =>
    list(connection).pipe(
      // A server that never came up has an empty list, and no handshake to wait for.
      switchMap((items) => (items.length ? connection.info$.pipe(map(allowedOf(items))) : of([]))),
    );
}

/** Where entries share a name, as `b_c` of `a` and `c` of `a_b` do, each gets a digest and none keeps it. */
export function setApart<Definition>(keyOf: (definition: Definition) => string) {
  type Entry = ContentEntry<Definition>;
  const digested = memoize((entry: Entry): Entry => {
    const key = JSON.stringify([entry.connection.name, keyOf(entry.definition)]);
    return { ...entry, name: `${entry.name}_${digest(key)}` };
  });
  return map((entries: readonly Entry[]) => {
    const counts = new Map<string, number>();
    for (const { name } of entries) counts.set(name, (counts.get(name) ?? 0) + 1);
    return Object.freeze(
      entries.map((each) => (counts.get(each.name) === 1 ? each : digested(each))),
    );
  });
}

/** The one entry among those that were found for `wanted`. Throws `invalid-arguments` for none or several. */
export function onlyOne<Entry extends ContentEntry<unknown>>(
  what: string,
  wanted: string,
  found: readonly Entry[],
): Entry {
  const [entry, other] = found;
  if (entry && !other) return entry;
  const names = found.map(({ name }) => `"${excerpt(name)}"`).join(' or ');
  const message = entry
    ? `More than one ${what} is known as "${excerpt(wanted)}". Ask for ${names}.`
    : `No server lists the ${what} "${excerpt(wanted)}".`;
  throw new McpClientError('invalid-arguments', message);
}

/** The error for something that `allow` refuses. */
export function denied({ name: connection }: ConnectionInfo, what: string): McpClientError {
  const message = `"${excerpt(what)}" of connection "${connection}" is not allowed.`;
  return new McpClientError('denied', message, { connection });
}
