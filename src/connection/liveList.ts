import { asyncScheduler, catchError, concat, defer, EMPTY, filter, identity, map } from 'rxjs';
import { merge, of, switchMap, take, tap, throttleTime, timer, type Observable } from 'rxjs';
import { messageOf } from '../model/errors.js';
import type { ListKind } from '../model/session.js';
import { now } from '../rx/time.js';
import { coalesce } from '../rx/coalesce.js';
import { capabilityOf, fetchList, isOffered, type List, type ListContext } from './fetchList.js';
import type { Lease } from './lease.js';
import { backoffMs } from '../rx/backoff.js';

const MAX_RETRIES = 3;
const RETRY_MS = 1000;
/** How long a list stays good when its server names no time. */
const DEFAULT_TTL_MS = 60_000;
/** A list may be stale at once. Even so, reads that come together cause one fetch, and calls do not double the requests. */
const MIN_TTL_FOR_READS_MS = 50;
const MIN_TTL_FOR_CALLS_MS = 1000;

/**
 * A session's list: fetched now, after each change, on request, and when it is used past its time
 * and the server announces no changes. A fetch that fails is a warning, emits `undefined` and is
 * repeated. Only failing to get the tools at all is an error.
 */
export function liveList<K extends ListKind>(
  { session, freshness }: Lease,
  kind: K,
  context: ListContext,
): Observable<List<K> | undefined> {
  const capability = capabilityOf(kind);
  const isTools = kind === 'tools';
  const offered = isOffered(session, kind);
  const { changeGapMs } = session;
  let fetchedAt = Infinity;
  let goodForMs = DEFAULT_TTL_MS;

  const fetch = () =>
    defer(() => {
      [fetchedAt, goodForMs] = [now(), DEFAULT_TTL_MS];
      return offered ? fetchList(session, kind, context) : of({ items: [], ttlMs: Infinity });
    }).pipe(
      map(({ items, ttlMs = DEFAULT_TTL_MS }) => {
        [fetchedAt, goodForMs] = [now(), ttlMs];
        return items;
      }),
      isTools ? freshness.covering() : identity,
    );

  const tolerantly = (retries: number): Observable<List<K> | undefined> =>
    fetch().pipe(
      catchError((error: unknown) => {
        context.warn(`The list of ${kind} could not be fetched. ${messageOf(error)}`);
        const refreshes$ = freshness.wants$.pipe(filter((wanted) => wanted === 'all'));
        const again$ = merge(timer(backoffMs(retries + 1, RETRY_MS)), refreshes$).pipe(
          take(1),
          switchMap(() => tolerantly(retries + 1)),
        );
        return concat(of(undefined), retries < MAX_RETRIES ? again$ : EMPTY);
      }),
    );

  const announced$ = session.changes$.pipe(
    filter((changed) => offered && changed === capability),
    isTools ? tap(() => freshness.announced++) : identity,
    changeGapMs
      ? throttleTime(changeGapMs, asyncScheduler, { leading: true, trailing: true })
      : identity,
  );
  const wanted$ = freshness.wants$.pipe(
    filter((wanted) => {
      const isCalled = wanted === 'called' && isTools;
      const leastMs = isCalled ? MIN_TTL_FOR_CALLS_MS : MIN_TTL_FOR_READS_MS;
      const isStale = now() >= fetchedAt + (goodForMs || leastMs);
      return wanted === 'all' || ((isCalled || wanted === capability) && isStale);
    }),
  );

  // The first fetch comes last, so that a change which it causes is heard.
  return merge(announced$, wanted$, of('first')).pipe(
    coalesce((run) => (isTools && run === 0 ? fetch() : tolerantly(0))),
  );
}
