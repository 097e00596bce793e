import { catchError, concat, defer, EMPTY, expand, ignoreElements, of } from 'rxjs';
import type { MonoTypeOperatorFunction, Observable } from 'rxjs';
import { hasCode } from '../model/errors.js';
import { EXTENSIONS } from '../model/extensions.js';
import type { ListCapability, ListItems, ListKind, Page, Session } from '../model/session.js';
import { sameData, sameItems } from '../data/values.js';

/** Where an endless list is cut off. */
export const MAX_ITEMS = 100_000;
const MAX_PAGES = 10_000;

/** One of a server's lists. */
export type List<K extends ListKind> = readonly ListItems[K][];

/** What fetching a list needs of its connection. */
export interface ListContext {
  /** The deadline of one request. */
  limit<T>(what: string): MonoTypeOperatorFunction<T>;
  warn(message: string): void;
}

/** The capability whose changes concern a list. A skill's files are resources. */
export function capabilityOf(kind: ListKind): ListCapability {
  return kind === 'resourceTemplates' || kind === 'skills' ? 'resources' : kind;
}

/** Whether a session's server says that it has this list. */
export function isOffered(
  { initializeResult: { capabilities } }: Session,
  kind: ListKind,
): boolean {
  if (kind === 'skills' || kind === 'events') return !!capabilities.extensions?.[EXTENSIONS[kind]];
  return capabilities[kind === 'resourceTemplates' ? 'resources' : kind] !== undefined;
}

function keyOf(item: ListItems[ListKind], kind: ListKind): string {
  const { name, uri, uriTemplate } = item as { name: string; uri: string; uriTemplate: string };
  if (kind === 'resources' || kind === 'skills') return uri;
  return kind === 'resourceTemplates' ? uriTemplate : name;
}

/** All pages of a list, as one. A cursor loop or an endless list ends it with the items seen so far. */
export function fetchList<K extends ListKind>(
  session: Session,
  kind: K,
  context: ListContext,
): Observable<Page<K>> {
  return defer(() => {
    const items = new Map<string, ListItems[K]>();
    const cursors = new Set<string>();
    let repeated: string | undefined;
    let pages = 0;
    let ttlMs: number | undefined;
    const fetchPage = (cursor?: string) =>
      session.page(kind, cursor).pipe(context.limit(`the list of ${kind}`));
    const stop = (why: string) => {
      repeated = undefined;
      context.warn(`The list of ${kind} ${why}; the first ${items.size} entries are kept.`);
      return EMPTY;
    };
    // The empty cursor is a cursor like any other, but many servers mean "no more" by it. They then
    // refuse it, or start over.
    const followEmpty = () =>
      fetchPage('').pipe(
        catchError((error: unknown) => {
          if (hasCode(error, 'protocol')) return EMPTY;
          throw error;
        }),
      );
    const startsOver = ([head]: List<K>) => cursors.has('') && head && items.has(keyOf(head, kind));

    const next = ({ items: found, nextCursor, ttlMs: pageTtlMs }: Page<K>) => {
      if (startsOver(found)) return EMPTY;
      if (pageTtlMs !== undefined) ttlMs = Math.min(ttlMs ?? Infinity, pageTtlMs);
      const before = items.size;
      for (const item of found) {
        const key = keyOf(item, kind);
        if (items.has(key)) repeated ??= key;
        else if (items.size < MAX_ITEMS) items.set(key, item);
        else return stop(`has more than ${MAX_ITEMS} entries`);
      }
      if (nextCursor === undefined || (nextCursor === '' && found.length === 0)) return EMPTY;
      // One cursor may serve all pages, as long as they bring something new.
      if (cursors.has(nextCursor) && items.size === before) return stop('repeats a cursor');
      if (found.length > 0 && items.size === before) return stop('repeats its entries');
      if (++pages >= MAX_PAGES) return stop(`has more than ${MAX_PAGES} pages`);
      cursors.add(nextCursor);
      return nextCursor === '' ? followEmpty() : fetchPage(nextCursor);
    };
    return concat(
      fetchPage().pipe(expand(next), ignoreElements()),
      defer(() => {
        if (repeated !== undefined)
          context.warn(
            `The list of ${kind} holds "${repeated}" twice; the first of each name is kept.`,
          );
        return of({ items: [...items.values()], ttlMs });
      }),
    );
  });
}

/** The next list, made of the previous one's objects wherever they are unchanged; or the previous list itself. */
export function reuse<K extends ListKind>(kind: K, previous: List<K>, next: List<K>): List<K> {
  if (previous.length === 0) return next.length === 0 ? previous : Object.freeze([...next]);
  const known = new Map(previous.map((item) => [keyOf(item, kind), item]));
  const merged = next.map((item) => {
    const old = known.get(keyOf(item, kind));
    return old && sameData(old, item) ? old : item;
  });
  return sameItems(previous, merged) ? previous : Object.freeze(merged);
}
