import type { Tool } from '@modelcontextprotocol/client';
import { concatMap, map, of, throwError, timeout, type Observable } from 'rxjs';
import { fromAnswer, type Answer } from '../rx/answer.js';
import { decodeStored, encodeStored, lockOf, storageKey, writeStored } from '../model/storage.js';
import type { StorageOptions, StoredFormat } from '../model/storage.js';
import { isRecord } from '../data/values.js';

/** A server's accepted definitions, by the server's own tool names. */
export type Pins = ReadonlyMap<string, Tool>;

/** One server's pins in a storage. Each method fails rather than overwrite what it cannot read. */
export interface PinStore {
  /** The stored pins. If there are none, `definitions` become them. */
  open(definitions: readonly Tool[]): Observable<Pins>;
  /** Adds to the stored pins, or to `known` if those are gone. */
  save(definitions: readonly Tool[], known: Pins): Observable<unknown>;
}

const FORMAT: StoredFormat<{ tools: Tool[] }> = {
  version: 1,
  is: (value): value is { tools: Tool[] } =>
    isRecord(value) &&
    Array.isArray(value.tools) &&
    value.tools.every((tool) => isRecord(tool) && typeof tool.name === 'string'),
};

const STORAGE_TIMEOUT_MS = 5000;

const pinsOf = (definitions: readonly Tool[]): Pins =>
  new Map(definitions.map((definition) => [definition.name, definition]));

/** Merged sources may have two connections of one name, and the earlier one keeps its tools. */
const firstOfEach = (definitions: readonly Tool[]): Pins =>
  pinsOf([...definitions, ...definitions.toReversed()]);

function ask<T>(operation: () => Answer<T>): Observable<T> {
  const late = () => new Error(`the storage did not answer within ${STORAGE_TIMEOUT_MS} ms`);
  return fromAnswer(operation).pipe(
    timeout({ first: STORAGE_TIMEOUT_MS, with: () => throwError(late) }),
  );
}

/** The pins of the connection named `connection`. With a storage that answers at once, so do its methods. */
export function pinStore({ storage, key: owner }: StorageOptions, connection: string): PinStore {
  const key = storageKey('pins', owner, connection);

  const stored$ = ask(() => storage.get(key)).pipe(
    map((text) => {
      const { value, problem } = decodeStored(FORMAT, text);
      if (problem) throw new Error(`the stored value ${problem}`);
      return value && pinsOf(value.tools);
    }),
  );

  const write = (pins: Pins) =>
    ask(() => writeStored(storage, key, encodeStored(FORMAT, { tools: [...pins.values()] }))).pipe(
      map(() => pins),
    );

  const lock = lockOf('pinTools', storage);
  const locked = (work$: Observable<Pins>) => ask(() => lock(key, () => work$));

  const storedOr = (otherwise$: Observable<Pins>) =>
    stored$.pipe(concatMap((pins) => (pins ? of(pins) : otherwise$)));

  return {
    // Read again under the lock, since another process may have seen the server first.
    open: (definitions) => storedOr(locked(storedOr(write(firstOfEach(definitions))))),
    save: (definitions, known) =>
      locked(
        storedOr(of(known)).pipe(
          concatMap((pins) => write(pinsOf([...pins.values(), ...definitions]))),
        ),
      ),
  };
}
