import { sameData } from '../data/values.js';

/** Entries that stay as they are: those of the old list from `start` up to, but not including, `end`. */
type Kept = [start: number, end: number];

/** An entry that is new, or that differs from the old one at `base`, whose `same` members it shares. */
interface Written<T> {
  readonly members: Partial<T>;
  readonly base?: number;
  readonly same?: readonly (keyof T)[];
}

/** A list, described by what it shares with the one before. */
export type ListChange<T> = readonly (Kept | Written<T>)[];

function rewritten<T extends object>(entry: T, old: T, base: number): Written<T> {
  const members: Partial<T> = {};
  const same: (keyof T)[] = [];
  for (const key of Object.keys(entry) as (keyof T)[]) {
    if (sameData(entry[key], old[key])) same.push(key);
    else members[key] = entry[key];
  }
  return { members, base, same };
}

/** Describes `next` by `before`, whose entries it matches by `key`. Gives nothing if the lists are equal. */
export function listChange<T extends object>(
  before: readonly T[],
  next: readonly T[],
  key: keyof T,
): ListChange<T> | undefined {
  if (sameData(before, next)) return undefined;
  const olds = new Map(before.map((old, at) => [old[key], { old, at }]));
  const pieces: (Kept | Written<T>)[] = [];
  for (const entry of next) {
    const found = olds.get(entry[key]);
    const last = pieces.at(-1);
    if (!found) pieces.push({ members: entry });
    else if (!sameData(entry, found.old)) pieces.push(rewritten(entry, found.old, found.at));
    else if (Array.isArray(last) && last[1] === found.at) last[1]++;
    else pieces.push([found.at, found.at + 1]);
  }
  return pieces;
}

/** The list that a change describes. Whatever it leaves unchanged keeps its identity. */
export function applyChange<T>(
  before: readonly T[],
  change: ListChange<T> | undefined,
): readonly T[] {
  if (!change) return before;
  return change.flatMap((piece) => {
    if (Array.isArray(piece)) return before.slice(...piece);
    const { members, base = 0, same = [] } = piece;
    const shared = same.map((key) => [key, before[base]?.[key]]);
    return { ...Object.fromEntries(shared), ...members } as T;
  });
}
