import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Origin } from './source.js';

/** Each path on the way from a path to its file, through symlinks to files and to folders. */
function stepsFrom(path: string, steps = new Set<string>()): Set<string> {
  if (steps.has(path)) return steps;
  steps.add(path);
  try {
    const folder = realpathSync(dirname(path));
    steps.add(join(folder, basename(path)));
    return stepsFrom(resolve(folder, readlinkSync(path)), steps);
  } catch {
    // It is no link, so the way ends here.
    return steps;
  }
}

/** The other places at which a file stands, if it was reached through symlinks. */
export function linkedPlaces({ folder, fileName }: Origin): readonly Omit<Origin, 'label'>[] {
  if (fileName === undefined) return [];
  const [, ...others] = stepsFrom(join(folder, fileName));
  return others.map((path) => ({ folder: dirname(path), fileName: basename(path) }));
}
