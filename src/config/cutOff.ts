import { isDeepStrictEqual } from 'node:util';
import type { ConnectionMap } from '../index.js';
import { own } from './data.js';
import type { FileText } from './reading.js';
import { formatOfName } from './source.js';

/** A config, and the files that it was read from. */
export interface Version {
  readonly connections: ConnectionMap;
  readonly texts: ReadonlyMap<string, FileText>;
  /** Earlier texts, of files that now hold only their start. */
  readonly longer?: ReadonlyMap<string, string>;
}

const linesOf = (text: string) => text.split(/\r?\n/).filter((line) => line.trim() !== '');

/** Whether a text has lost its last line, and now ends at a place that it had before. */
function endsEarly(before: string, now: string): boolean {
  const [old, lines] = [linesOf(before), linesOf(now)];
  const count = (among: readonly string[]) => among.filter((line) => line === old.at(-1)).length;
  return count(lines) < count(old) && old.join('\n').includes(lines.slice(-2).join('\n'));
}

/** A writer may pause more than once, so a file's old text is remembered while the file is a start of it. */
export function withLonger(good: Version, next: Version): Version {
  const longer = [...next.texts].flatMap(([path, { text }]) => {
    const old = good.longer?.get(path) ?? good.texts.get(path)?.text;
    return old?.startsWith(text) && old.trim() !== text.trim() ? [[path, old] as const] : [];
  });
  return { ...next, longer: new Map(longer) };
}

/**
 * The changed files that may be only half written, if it matters. YAML, TOML and properties are
 * still valid when they are cut off, and what is missing may be an `excludeTools` or a `--read-only`.
 * A file that `looksCut` was written in place and stops short of its old end.
 */
export function doubtfulFiles(
  good: Version,
  next: Version,
): readonly { readonly path: string; readonly looksCut: boolean }[] {
  const onlyRemoves = Object.entries(next.connections).every(([name, entry]) =>
    isDeepStrictEqual(own(good.connections, name), entry),
  );
  if (onlyRemoves) return [];
  return [...new Set([...good.texts.keys(), ...next.texts.keys()])].flatMap((path) => {
    const [before, now] = [good.texts.get(path), next.texts.get(path)];
    const isWhole = formatOfName(path) === 'json' && now?.text.includes('{');
    if (isWhole || before?.text === now?.text) return [];
    const isInPlace = before !== undefined && before.inode === now?.inode;
    return [
      { path, looksCut: isInPlace && (next.longer?.has(path) || endsEarly(before.text, now.text)) },
    ];
  });
}
