import {
  concat,
  distinctUntilChanged,
  EMPTY,
  filter,
  map,
  merge,
  of,
  switchMap,
  take,
  type Observable,
} from 'rxjs';
import type { Snapshot } from '../connection/snapshot.js';
import { after } from '../core/time.js';
import type { McpTool } from '../core/tool.js';
import { sameItems } from '../core/values.js';
import type { Registry } from './registry.js';

/** Whether a connection has been ready or has failed, at least once. */
const hasSettled = ({ state, unreachable }: Snapshot) =>
  unreachable || (state !== 'idle' && state !== 'connecting');

/** All servers' tools in config order. The first list waits for every server, but no longer than `startupWaitMs`. */
export function discover(
  registry: Registry,
  startupWaitMs: number,
): Observable<readonly McpTool[]> {
  const settled$ = registry
    .combine(({ connection }) => connection.snapshot$.pipe(map(hasSettled), distinctUntilChanged()))
    .pipe(filter((each) => each.every(Boolean)));
  return merge(settled$, after(startupWaitMs)).pipe(
    take(1),
    switchMap(() =>
      concat(
        registry.known ? EMPTY : of([]),
        registry.combine(({ tools$ }) => tools$),
      ),
    ),
    map((lists) => Object.freeze(lists.flat())),
    distinctUntilChanged(sameItems),
  );
}
