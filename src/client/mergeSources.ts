import type { Catalog } from '../catalog/catalog.js';
import { mergeCatalogs } from '../catalog/mergeCatalogs.js';
import { McpClientError } from '../model/errors.js';
import type { ToolSource } from './asyncApi.js';
import type { SyncToolSource } from './syncApi.js';
import { asyncOf, syncSource } from './syncSource.js';
import { catalogOf, frontOf, toolSource } from './toolSource.js';

/** A search among the sources is put in front of the merge, so that a view of the result also holds for what the search reaches. */
function merged(sources: readonly ToolSource[]): ToolSource {
  const fronts = sources.map(frontOf);
  const catalogs = sources.map((source, index) => catalogOf(fronts[index]?.behind() ?? source));
  const [first, ...others] = catalogs;
  if (!first || !others.every((catalog) => catalog !== undefined))
    throw new McpClientError('config', 'mergeSources takes one or more clients or views.');
  const parents: [Catalog, ...Catalog[]] = [first, ...others];
  // A listed tool keeps its name, rather than one that is only found by searching.
  const listed = parents.filter((_, index) => !fronts[index]);
  const searched = parents.filter((_, index) => fronts[index]);
  const source = toolSource(mergeCatalogs(parents, [...listed, ...searched]));
  return fronts.find(Boolean)?.putBefore(source) ?? source;
}

/**
 * Gives several clients or views as one source, in the facade of the first. Like a view, it has nothing to close.
 *
 * @remarks
 * Each call passes the policies of its own source. An earlier source keeps its names, and a later tool
 * with a name that is taken becomes `alt_1_…`. Only a name from `serverPrefix()` cannot be taken: both
 * tools then get other names. A connection whose name an earlier source has is known as `NAME_2`.
 * Its `events$` has only the calls made through it, with ids of its own.
 *
 * @example
 * ```ts
 * const tools = mergeSources(shared, mine);
 * ```
 */
export function mergeSources(
  first: ToolSource,
  ...others: (ToolSource | SyncToolSource)[]
): ToolSource;
/** With a sync source first, the sync facade. */
export function mergeSources(
  first: SyncToolSource,
  ...others: (ToolSource | SyncToolSource)[]
): SyncToolSource;
export function mergeSources(
  ...given: (ToolSource | SyncToolSource)[]
): ToolSource | SyncToolSource {
  const sources = given.map(asyncOf);
  const source = merged(sources);
  return sources[0] === given[0] ? source : syncSource(source);
}
