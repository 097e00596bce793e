import { catchError, combineLatest, connect, endWith, filter, ignoreElements, map } from 'rxjs';
import { merge, mergeMap, of, pairwise, retry, startWith, takeUntil, timer } from 'rxjs';
import type { Observable } from 'rxjs';
import { asViewsSeeIt } from '../catalog/viewStatus.js';
import type { DurableInsides } from '../durable/insides.js';
import type { DurableCall, DurableCalls } from '../durable/types.js';
import type { ToolSource } from '../index.js';
import { backoffMs } from '../rx/backoff.js';
import type { ToolEntry } from '../store/state.js';
import { callForPage } from './failures.js';
import type { BackendState } from './wire.js';

/** How long a page waits for the first list of tools before it gets the rest of the state. */
const TOOLS_WAIT_MS = 1000;

function toolsOf({ tools$ }: ToolSource): Observable<readonly ToolEntry[] | undefined> {
  return tools$.pipe(
    map((tools) =>
      tools.map(({ name, connection, definition }) => ({
        name,
        connection: connection.name,
        definition,
      })),
    ),
    // With a broken catalog, a page still shows its connections and calls.
    catchError(() => of([])),
    connect((known$) => {
      const unknown$ = timer(TOOLS_WAIT_MS).pipe(map(() => undefined));
      return merge(unknown$.pipe(takeUntil(known$)), known$);
    }),
  );
}

/** A list only watches. This joins each call while it is running, so that one whose process has died is taken over. */
function keepRunning(calls: DurableCalls, list$: Observable<readonly DurableCall[]>) {
  const running$ = list$.pipe(
    map((list) => new Set(list.filter(({ state }) => state === 'running').map(({ id }) => id))),
  );
  return running$.pipe(
    startWith(new Set<string>()),
    pairwise(),
    mergeMap(([before, now]) => [...now].filter((id) => !before.has(id))),
    mergeMap((id) =>
      calls.follow(id).pipe(
        // Its server or the storage is down, and may come back.
        retry({ delay: (_error, failures) => timer(backoffMs(failures, 1000, 15_000)) }),
        takeUntil(running$.pipe(filter((ids) => !ids.has(id)))),
      ),
    ),
    ignoreElements(),
  );
}

/** What a page may see of these calls and their source, until the source closes. */
export function pageState({ calls, source }: DurableInsides): Observable<BackendState> {
  return calls.list$.pipe(
    connect((list$) => {
      const state$ = combineLatest({
        calls: list$.pipe(map((list) => list.map(callForPage))),
        tools: toolsOf(source),
        connections: asViewsSeeIt(source.status$),
      });
      const closed$ = list$.pipe(ignoreElements(), endWith(0));
      return merge(state$, keepRunning(calls, list$)).pipe(takeUntil(closed$));
    }),
  );
}
