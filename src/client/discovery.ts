import { defer, filter, merge, startWith, take, takeUntil, type Observable } from 'rxjs';
import { whenSettled } from '../rx/single.js';
import { mapDistinct } from '../rx/standing.js';
import { after } from '../rx/time.js';
import type { McpTool } from '../model/tool.js';
import { sameItems } from '../data/values.js';
import type { Registry } from './registry.js';

function started(registry: Registry): Observable<unknown> {
  const allSettled$ = registry.changes$.pipe(
    startWith(0),
    filter(() => registry.isKnown && registry.servers.every((each) => each.hasSettled)),
  );
  return merge(allSettled$, after(registry.startupWaitMs)).pipe(take(1));
}

/**
 * All servers' tools in config order, until the client closes. The first list waits for every server,
 * but no longer than `startupWaitMs`.
 */
export function discover(
  registry: Registry,
  closed$: Observable<unknown>,
): Observable<readonly McpTool[]> {
  const allTools = () =>
    Object.freeze(([] as McpTool[]).concat(...registry.servers.map(({ tools }) => tools)));
  return defer(() => started(registry).pipe(takeUntil(closed$))).pipe(
    whenSettled(() => registry.toolChanges$),
    mapDistinct(allTools, sameItems),
  );
}
