import { map, of, switchMap, type Observable } from 'rxjs';
import { digest } from '../data/digest.js';
import { memoize } from '../data/memoize.js';
import { excerpt } from '../data/text.js';
import { McpClientError, type ConnectionInfo, type McpConnection } from '../index.js';
import type { Server } from './servers.js';
import type { ContentEntry } from './types.js';

/** How one kind of list becomes entries. */
export interface Kind<Definition> {
  readonly list: (connection: McpConnection) => Observable<readonly Definition[]>;
  readonly nameOf: (connection: string, definition: Definition) => string;
  /** Emits the test of what is listed, and a new one whenever that changes. */
  readonly filter: (server: Server) => Observable<(definition: Definition) => boolean>;
}

/** One connection's allowed entries. An entry keeps its identity for as long as its definition does. */
export function entriesOf<Definition extends object>({ list, nameOf, filter }: Kind<Definition>) {
  const entryFor = memoize((connection: ConnectionInfo) =>
    memoize((definition: Definition): ContentEntry<Definition> => {
      return { name: nameOf(connection.name, definition), connection, definition };
    }),
  );
  const allowed = (connection: McpConnection, definitions: readonly Definition[]) =>
    connection.info$.pipe(
      switchMap((info) =>
        filter({ connection, info }).pipe(
          map((isListed) => definitions.filter((each) => isListed(each)).map(entryFor(info))),
        ),
      ),
    );
  return (connection: McpConnection) =>
    list(connection).pipe(
      // A server that never came up has an empty list, and no handshake to wait for.
      switchMap((definitions) =>
        definitions.length > 0 ? allowed(connection, definitions) : of([]),
      ),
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
export function onlyOne<Entry extends { readonly name: string }>(
  what: string,
  wanted: string,
  found: readonly Entry[],
  adviceForNone = '',
): Entry {
  const [entry, other] = found;
  if (entry && !other) return entry;
  const names = found.map(({ name }) => `"${excerpt(name)}"`).join(' or ');
  const message = entry
    ? `More than one ${what} is known as "${excerpt(wanted)}". Ask for ${names}.`
    : `No server lists the ${what} "${excerpt(wanted)}".${adviceForNone}`;
  throw new McpClientError('invalid-arguments', message);
}

/** The prompt or skill that has this name, or that exactly one server lists under it. */
export function findNamed<Definition>(
  what: string,
  wanted: string,
  entries: readonly ContentEntry<Definition>[],
  ownName: (definition: Definition) => string,
): ContentEntry<Definition> {
  const exact = entries.filter(({ name }) => name === wanted);
  const isAlike = ({ connection, definition }: ContentEntry<Definition>) =>
    [ownName(definition), `${connection.name}_${ownName(definition)}`].includes(wanted);
  return onlyOne(what, wanted, exact.length > 0 ? exact : entries.filter(isAlike));
}

/** Gives a name from a caller, or throws `invalid-arguments` if it is no text. */
export function checkName(what: string, name: unknown): string {
  if (typeof name === 'string') return name;
  throw new McpClientError('invalid-arguments', `The name of a ${what} must be a string.`);
}
