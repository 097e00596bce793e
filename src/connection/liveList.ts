import {
  asyncScheduler,
  catchError,
  concat,
  defer,
  EMPTY,
  filter,
  identity,
  map,
  merge,
  of,
  switchMap,
  take,
  tap,
  throttleTime,
  timer,
  Observable,
} from 'rxjs';
import { messageOf } from '../model/errors.js';
import type { ListKind } from '../model/session.js';
import { onDemand, together } from '../rx/standing.js';
import { now } from '../rx/time.js';
import { coalesce } from './coalesce.js';
import { capabilityOf, fetchList, isOffered, type List, type ListContext } from './fetchList.js';
import type { Lease } from './lease.js';

const MAX_RETRIES = 3;
const RETRY_MS = 1000;
/** How long a list stays good when its server names no time. */
const DEFAULT_TTL_MS = 60_000;
/** Asks for the first fetch, and does not complete. */
const AT_ONCE = new Observable<string>((subscriber) => subscriber.next('all'));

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
  let goodUntil = Infinity;

  const fetch = () =>
    defer(() => {
      goodUntil = now() + DEFAULT_TTL_MS;
      return offered ? fetchList(session, kind, context) : of({ items: [], ttlMs: Infinity });
    }).pipe(
      map(({ items, ttlMs = DEFAULT_TTL_MS }) => ((goodUntil = now() + ttlMs), items)),
      isTools ? freshness.covering() : identity,
    );

  const tolerantly = (retries: number): Observable<List<K> | undefined> =>
    fetch().pipe(
      catchError((error: unknown) => {
        context.warn(`The list of ${kind} could not be fetched. ${messageOf(error)}`);
        const refreshes$ = freshness.wants$.pipe(filter((wanted) => wanted === 'all'));
        const again$ = merge(timer(RETRY_MS * 2 ** retries), refreshes$).pipe(
          take(1),
          switchMap(() => tolerantly(retries + 1)),
        );
        return concat(of(undefined), retries < MAX_RETRIES ? again$ : EMPTY);
      }),
    );

  const announced$ = session.changes$.pipe(
    onDemand((changes$) =>
      changes$.pipe(
        filter((changed) => offered && changed === capability),
        tap(() => isTools && freshness.announced++),
        changeGapMs
          ? throttleTime(changeGapMs, asyncScheduler, { leading: true, trailing: true })
          : identity,
      ),
    ),
  );
  const wanted$ = freshness.wants$.pipe(
    filter((wanted) => wanted === 'all' || (wanted === capability && now() >= goodUntil)),
  );

  return together(announced$, wanted$, AT_ONCE).pipe(
    coalesce((run) => (isTools && run === 0 ? fetch() : tolerantly(0))),
  );
}
