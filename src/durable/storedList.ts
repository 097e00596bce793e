import { isRecord } from '../data/values.js';
import { McpClientError } from '../model/errors.js';
import { decodeStored, type StoredFormat } from '../model/storage.js';
import type { Text } from './cells.js';

/** A call's id, and the earliest time at which it can expire. */
export type Entry = readonly [id: string, dueAt: number];

/** The newest entries. Older ones are in the pages from `firstPage` up to `nextPage`, which never change. */
export interface Head {
  readonly entries: readonly Entry[];
  readonly firstPage: number;
  readonly nextPage: number;
  /** How many entries there are in all. */
  readonly count: number;
  /** When the oldest entries are next worth a look. */
  readonly sweepAt: number;
}

const isEntries = (value: unknown): value is readonly Entry[] =>
  Array.isArray(value) &&
  value.every(
    (each) => Array.isArray(each) && typeof each[0] === 'string' && Number.isFinite(each[1]),
  );

/** How a page is stored. */
export const PAGE_FORMAT: StoredFormat<readonly Entry[]> = { version: 1, is: isEntries };
/** How the head is stored. */
export const HEAD_FORMAT: StoredFormat<Head> = {
  version: 1,
  is: (value): value is Head =>
    isRecord(value) &&
    isEntries(value.entries) &&
    [value.firstPage, value.nextPage, value.count, value.sweepAt].every(Number.isFinite),
};

/** The head of a key that has none stored. */
export const NO_CALLS: Head = { entries: [], firstPage: 0, nextPage: 0, count: 0, sweepAt: 0 };

/** When the first of these calls can expire. */
export const earliest = (entries: readonly Entry[]) =>
  Math.min(...entries.map(([, dueAt]) => dueAt));

/** The entries that are not among those that have gone. */
export function without(entries: readonly Entry[], gone: readonly Entry[]): Entry[] {
  const known = new Set(gone.map(String));
  return entries.filter((entry) => !known.has(String(entry)));
}

/** A stored head or page. Throws if it cannot be read. */
export function decode<T>(format: StoredFormat<T>, key: string, text: Text): T | undefined {
  const { value, problem } = decodeStored(format, text);
  if (!problem) return value;
  const message = `The list of calls under the key ${key} ${problem}, and is left as it is.`;
  throw new McpClientError('storage', message);
}
