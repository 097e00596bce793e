import {
  asyncScheduler,
  catchError,
  concat,
  concatMap,
  defer,
  EMPTY,
  expand,
  filter,
  identity,
  ignoreElements,
  merge,
  of,
  switchMap,
  tap,
  throttleTime,
  timer,
} from 'rxjs';
import type { MonoTypeOperatorFunction, Observable, OperatorFunction } from 'rxjs';
import { messageOf } from '../core/errors.js';
import type { ListItems, ListKind, Page, Session } from '../core/session.js';
import { excerpt, sameData, sameItems } from '../core/values.js';
import type { Freshness } from './freshness.js';

/** Where an endless list is cut off. */
const MAX_ITEMS = 100_000;
const MAX_PAGES = 10_000;
const MAX_RETRIES = 3;
const RETRY_MS = 1000;

/** One of a server's lists. */
export type List<K extends ListKind> = readonly ListItems[K][];

/** What fetching a list needs of its connection. */
export interface ListContext {
  /** The deadline of one request. */
  limit<T>(what: string): MonoTypeOperatorFunction<T>;
  warn(message: string): void;
}

function keyOf(item: ListItems[ListKind], kind: ListKind): string {
  const { name, uri, uriTemplate } = item as { name: string; uri: string; uriTemplate: string };
  return kind === 'resources' ? uri : kind === 'resourceTemplates' ? uriTemplate : name;
}

/** Runs `work` for each value, but one run at a time, and one run for all the values that come meanwhile. */
export function coalesce<T>(work: (run: number) => Observable<T>): OperatorFunction<unknown, T> {
  return (source) =>
    defer(() => {
      let queued = false;
      return source.pipe(
        filter(() => !queued && (queued = true)),
        concatMap((_, run) => {
          queued = false;
          return work(run);
        }),
      );
    });
}

/** All pages of a list. A cursor loop or an endless list ends it with the items seen so far. */
function fetchAll<K extends ListKind>(
  session: Session,
  kind: K,
  context: ListContext,
): Observable<List<K>> {
  return defer(() => {
    const items = new Map<string, ListItems[K]>();
    const cursors = new Set<string>();
    let repeated: string | undefined;
    const fetchPage = (cursor?: string) =>
      session.page(kind, cursor).pipe(context.limit(`the list of ${kind}`));
    const stop = (why: string) => {
      context.warn(`The list of ${kind} ${why}; the first ${items.size} entries are kept.`);
      return EMPTY;
    };

    const next = ({ items: found, nextCursor }: Page<K>) => {
      const before = items.size;
      for (const item of found) {
        const key = keyOf(item, kind);
        if (items.has(key)) repeated ??= key;
        else if (items.size < MAX_ITEMS) items.set(key, item);
        else return stop(`has more than ${MAX_ITEMS} entries`);
      }
      if (nextCursor === undefined) {
        if (repeated !== undefined)
          context.warn(
            `The list of ${kind} holds "${excerpt(repeated)}" twice; the first of each name is kept.`,
          );
        return EMPTY;
      }
      if (cursors.has(nextCursor)) return stop('repeats a cursor');
      if (found.length > 0 && items.size === before) return stop('repeats its entries');
      if (cursors.add(nextCursor).size >= MAX_PAGES)
        return stop(`has more than ${MAX_PAGES} pages`);
      return fetchPage(nextCursor);
    };
    return concat(
      fetchPage().pipe(expand(next), ignoreElements()),
      defer(() => of([...items.values()])),
    );
  });
}

/**
 * A session's list, fetched now and after each change. A fetch that fails is a warning, emits
 * `undefined` and is repeated.
 *
 * @param freshness - Given for the tools, the one list that is required: failing to get it at all is an error.
 */
export function liveList<K extends ListKind>(
  session: Session,
  kind: K,
  context: ListContext,
  freshness?: Freshness,
): Observable<List<K> | undefined> {
  const listed: ListKind = kind;
  const capability = listed === 'resourceTemplates' ? 'resources' : listed;
  if (!session.initializeResult.capabilities[capability]) return of([]);
  const list$ = fetchAll(session, kind, context).pipe(freshness?.covering() ?? identity);
  const { changeGapMs } = session;

  const tolerantly = (retries: number): Observable<List<K> | undefined> =>
    list$.pipe(
      catchError((error: unknown) => {
        context.warn(`The list of ${kind} could not be fetched. ${messageOf(error)}`);
        const again$ = timer(RETRY_MS * 2 ** retries).pipe(
          switchMap(() => tolerantly(retries + 1)),
        );
        return concat(of(undefined), retries < MAX_RETRIES ? again$ : EMPTY);
      }),
    );

  return session.changes$.pipe(
    filter((changed) => changed === capability),
    tap(() => freshness && freshness.announced++),
    changeGapMs
      ? throttleTime(changeGapMs, asyncScheduler, { leading: true, trailing: true })
      : identity,
    (changes$) => merge(changes$, of(undefined)),
    coalesce((run) => (freshness && run === 0 ? list$ : tolerantly(0))),
  );
}

/** The next list, made of the previous one's objects wherever they are unchanged; or the previous list itself. */
export function reuse<K extends ListKind>(kind: K, previous: List<K>, next: List<K>): List<K> {
  const known = new Map(previous.map((item) => [keyOf(item, kind), item]));
  const merged = next.map((item) => {
    const old = known.get(keyOf(item, kind));
    return old && sameData(old, item) ? old : item;
  });
  return sameItems(previous, merged) ? previous : Object.freeze(merged);
}
