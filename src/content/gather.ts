import { combineLatest, concatMap, distinctUntilChanged, filter, map, merge, mergeMap } from 'rxjs';
import { pairwise, scan, skipWhile, startWith, take, takeUntil, tap, type Observable } from 'rxjs';
import { catchError, EMPTY, throwError } from 'rxjs';
import { sameItems } from '../data/values.js';
import type { McpAsyncClient, McpConnection } from '../index.js';
import { hasCode } from '../model/errors.js';
import { after } from '../rx/time.js';
import { closing, connectionNames } from './servers.js';

type Lists<T> = ReadonlyMap<string, readonly T[]>;

/** Each connection's latest list. A connection that is added or removed does not disturb the others. */
function listsByName<T>(
  names$: Observable<readonly string[]>,
  listOf: (name: string) => Observable<readonly T[]>,
): Observable<Lists<T>> {
  const untilRemoved = (name: string) => {
    const removed$ = names$.pipe(
      filter((names) => !names.includes(name)),
      map(() => undefined),
      take(1),
    );
    return merge(listOf(name).pipe(takeUntil(removed$)), removed$).pipe(
      map((list) => ({ name, list })),
    );
  };
  return names$.pipe(
    startWith<readonly string[]>([]),
    pairwise(),
    concatMap(([before, names]) => names.filter((name) => !before.includes(name))),
    mergeMap(untilRemoved),
    scan((before, { name, list }) => {
      const lists = new Map(before);
      if (list) lists.set(name, list);
      else lists.delete(name);
      return lists;
    }, new Map<string, readonly T[]>()),
    startWith(new Map()),
  );
}

/**
 * Makes one live list of all connections' lists, in config order. Its first value waits for every
 * server, but no longer than `startupWaitMs`, and not again for one that has let that time pass.
 */
export function gather<T>(
  client: McpAsyncClient,
  listOf: (connection: McpConnection) => Observable<readonly T[]>,
): Observable<readonly T[]> {
  const slow = new Set<string>();
  const listFor = (name: string) =>
    listOf(client.connection(name)).pipe(
      tap(() => slow.delete(name)),
      // The connection has been removed since its name came, and the next names say so.
      catchError((error: unknown) => (hasCode(error, 'config') ? EMPTY : throwError(() => error))),
    );
  const hasWaited$ = after(client.startupWaitMs).pipe(
    map(() => true),
    startWith(false),
  );
  const names$ = connectionNames(client);
  return combineLatest([hasWaited$, names$, listsByName(names$, listFor)]).pipe(
    skipWhile(([hasWaited, names, lists]) => {
      const missing = names.filter((name) => !lists.has(name));
      if (hasWaited) for (const name of missing) slow.add(name);
      return missing.some((name) => !slow.has(name));
    }),
    map(([, names, lists]) => Object.freeze(names.flatMap((name) => lists.get(name) ?? []))),
    distinctUntilChanged(sameItems),
    takeUntil(closing(client)),
  );
}
