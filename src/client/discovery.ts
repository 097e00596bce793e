import { defer, distinctUntilChanged, filter, map, merge, startWith, switchMap, take } from 'rxjs';
import { takeUntil, type Observable } from 'rxjs';
import { after } from '../rx/time.js';
import type { McpTool } from '../model/tool.js';
import { sameItems } from '../data/values.js';
import type { Registry } from './registry.js';

function started(registry: Registry): Observable<unknown> {
  const allSettled$ = registry.changes$.pipe(
    startWith(0),
    filter(() => registry.isKnown && registry.entries.every((each) => each.hasSettled)),
  );
  return merge(allSettled$, after(registry.startupWaitMs)).pipe(take(1));
}

/**
 * All servers' tools in config order, until the client closes. The first list waits for every server,
 * but no longer than `startupWaitMs`.
 */
export function discoveredTools(
  registry: Registry,
  closed$: Observable<unknown>,
): Observable<readonly McpTool[]> {
  const allTools = () =>
    Object.freeze(([] as McpTool[]).concat(...registry.entries.map(({ tools }) => tools)));
  return defer(() => started(registry).pipe(takeUntil(closed$))).pipe(
    switchMap(() => registry.toolChanges$),
    map(allTools),
    distinctUntilChanged(sameItems),
  );
}
