import { concatMap, defer, EMPTY, expand, from, last, map, merge, mergeMap, of, range } from 'rxjs';
import { toArray, type Observable } from 'rxjs';
import { memoize } from '../data/memoize.js';
import { McpClientError } from '../model/errors.js';
import { encodeStored, storageKey } from '../model/storage.js';
import { Batches } from './batches.js';
import type { CallStore } from './callStore.js';
import type { Cells, Text } from './cells.js';
import { clock, expiryOf } from './storedCall.js';
import { decode, earliest, HEAD_FORMAT, NO_CALLS, PAGE_FORMAT, without } from './storedList.js';
import type { Entry, Head } from './storedList.js';

/** How many calls one key may have. */
export const MAX_CALLS = 100_000;
/** How many reads are made at once. */
export const READS_AT_ONCE = 32;
const PAGE_SIZE = 100;
/** When a call that cannot be read is looked at again. */
const DAMAGED_MS = 86_400_000;

/** Calls that a process starts side by side are listed by one write, so that they do not compete for the head. */
const additionsTo = memoize<Cells, Batches<Entry, Head>>(() => new Batches(PAGE_SIZE));

/** The ids of one key's calls, since a storage cannot list its keys. Adding one costs the same however many there are. */
export class CallIndex {
  readonly #headKey: string;

  constructor(private readonly store: CallStore) {
    this.#headKey = storageKey('calls', store.key);
  }

  /** Emits at once, and whenever calls may have been added. */
  get changes$(): Observable<unknown> {
    const { cells } = this.store;
    return merge(cells.written(this.#headKey), of(0), cells.changes(this.#headKey));
  }

  /** Adds an id before its call is stored, so that no call is ever unlisted. Emits whether a sweep is due. */
  add(id: string, dueAt: number): Observable<boolean> {
    return additionsTo(this.store.cells)
      .add(this.#headKey, [id, dueAt], (added) => this.#addAll(added))
      .pipe(map(({ sweepAt, entries }) => sweepAt <= clock() && entries.at(-1)?.[0] === id));
  }

  #addAll(added: readonly Entry[]): Observable<Head> {
    const dueAt = earliest(added);
    return this.#editHead((head) => {
      if (head.count >= MAX_CALLS && head.sweepAt > clock()) {
        const message = `This key has ${MAX_CALLS} durable calls, which is the limit. Lower keepMs, or use more keys.`;
        throw new McpClientError('overloaded', message, { ran: 'no' });
      }
      return (head.entries.length < PAGE_SIZE ? of(head) : this.#withPageSealed(head)).pipe(
        map(({ entries, count, sweepAt, ...pages }) => ({
          ...pages,
          entries: [...entries, ...added],
          count: count + added.length,
          sweepAt: count > 0 ? Math.min(sweepAt, dueAt) : dueAt,
        })),
      );
    });
  }

  /** Emits all ids. The call of one may be gone, or not yet stored. */
  ids(): Observable<string[]> {
    return this.#readHead().pipe(
      concatMap(({ head: { entries, firstPage, nextPage } }) =>
        range(firstPage, nextPage - firstPage).pipe(
          mergeMap(
            (number) => this.#readPage(number).pipe(map((page) => ({ number, page }))),
            READS_AT_ONCE,
          ),
          toArray(),
          concatMap((pages) => {
            // A sweep has moved that page's entries since the head was read.
            if (pages.some(({ page }) => !page)) return this.#idsIfMoved(firstPage, pages, entries);
            return of(idsIn(pages, entries));
          }),
        ),
      ),
    );
  }

  /** Deletes the calls that have expired, oldest first, until it meets a page with none. */
  sweep(): Observable<unknown> {
    return of(true).pipe(
      expand((mayBeMore) => (mayBeMore ? this.#sweepOldest() : EMPTY)),
      last(),
    );
  }

  #idsIfMoved(firstPage: number, pages: Pages, entries: readonly Entry[]): Observable<string[]> {
    return this.#readHead().pipe(
      concatMap(({ head }) =>
        head.firstPage === firstPage ? of(idsIn(pages, entries)) : this.ids(),
      ),
    );
  }

  /** Looks at the oldest page, or at the head's own entries if there is none. What is still kept goes to the end. */
  #sweepOldest(): Observable<boolean> {
    return this.#readHead().pipe(
      concatMap(({ head: seen }) => {
        if (seen.count === 0 || seen.sweepAt > clock()) return of(false);
        const isPage = seen.firstPage < seen.nextPage;
        const oldest$ = isPage ? this.#readPage(seen.firstPage) : of(seen.entries);
        return oldest$.pipe(concatMap((oldest = []) => this.#sweep(seen, oldest, isPage)));
      }),
    );
  }

  #sweep(seen: Head, oldest: readonly Entry[], isPage: boolean): Observable<boolean> {
    const isSame = (head: Head) =>
      head.firstPage === seen.firstPage && (isPage || head.nextPage === seen.nextPage);
    if (oldest.length > 0 && earliest(oldest) > clock()) {
      const later = (head: Head) => (isSame(head) ? { ...head, sweepAt: earliest(oldest) } : head);
      return this.#editHead((head) => of(later(head))).pipe(map(() => false));
    }
    const swept = (head: Head, kept: readonly Entry[]): Head => {
      const rest = isPage ? head.entries : without(head.entries, oldest);
      const isTaken = !isSame(head) || (!isPage && rest.length === head.entries.length);
      if (isTaken && oldest.length > 0) return head;
      const firstPage = head.firstPage + Number(isPage && isSame(head));
      const entries = [...rest, ...kept];
      const count =
        firstPage < head.nextPage ? head.count - oldest.length + kept.length : entries.length;
      return { ...head, entries, firstPage, count: Math.max(count, head.nextPage - firstPage) };
    };
    const pageKey = this.#pageKey(seen.firstPage);
    const { cells } = this.store;
    return from(oldest).pipe(
      mergeMap((entry) => this.#ifKept(entry), READS_AT_ONCE),
      toArray(),
      concatMap((kept) => this.#editHead((head) => of(swept(head, kept)))),
      concatMap(() =>
        isPage ? cells.swap(pageKey, encodeStored(PAGE_FORMAT, oldest), undefined) : of(0),
      ),
      map(() => true),
    );
  }

  /** Loading a call that has expired deletes it. */
  #ifKept([id, dueAt]: Entry): Observable<Entry> {
    if (dueAt > clock()) return of([id, dueAt]);
    return this.store
      .load(id)
      .pipe(
        concatMap(({ call, isDamaged }) =>
          call ? of([id, isDamaged ? clock() + DAMAGED_MS : expiryOf(call)] as const) : EMPTY,
        ),
      );
  }

  /** Moves the head's entries to the next page. If another writer has made that page, its entries count. */
  #withPageSealed(head: Head): Observable<Head> {
    const { entries, nextPage } = head;
    const text = encodeStored(PAGE_FORMAT, entries.slice(0, PAGE_SIZE));
    return this.store.cells.swap(this.#pageKey(nextPage), undefined, text).pipe(
      concatMap((isMine) => (isMine ? of(entries.slice(0, PAGE_SIZE)) : this.#readPage(nextPage))),
      map((page = []) => ({ ...head, entries: without(entries, page), nextPage: nextPage + 1 })),
    );
  }

  /** The first try takes no lock, since writers seldom meet. */
  #editHead(edit: (head: Head) => Observable<Head>): Observable<Head> {
    const { cells } = this.store;
    const tryOnce$ = this.#readHead().pipe(
      concatMap(({ head, text }) =>
        edit(head).pipe(
          concatMap((next) => {
            const nextText = next.count > 0 ? encodeStored(HEAD_FORMAT, next) : undefined;
            return cells.swap(this.#headKey, text, nextText).pipe(map((ok) => ok && next));
          }),
        ),
      ),
    );
    const untilWritten$: Observable<Head> = tryOnce$.pipe(
      concatMap((head) => (head ? of(head) : untilWritten$)),
    );
    return tryOnce$.pipe(
      concatMap((head) => (head ? of(head) : cells.inTurn(this.#headKey, untilWritten$))),
    );
  }

  #readHead(): Observable<{ head: Head; text: Text }> {
    return defer(() => this.store.cells.read(this.#headKey)).pipe(
      map((text) => ({ head: decode(HEAD_FORMAT, this.#headKey, text) ?? NO_CALLS, text })),
    );
  }

  #readPage(number: number): Observable<readonly Entry[] | undefined> {
    const key = this.#pageKey(number);
    return this.store.cells.read(key).pipe(map((text) => decode(PAGE_FORMAT, key, text)));
  }

  #pageKey(number: number): string {
    return storageKey('calls', this.store.key, String(number));
  }
}

type Pages = readonly { readonly number: number; readonly page: readonly Entry[] | undefined }[];

function idsIn(pages: Pages, newest: readonly Entry[]): string[] {
  const older = [...pages].sort((a, b) => a.number - b.number).flatMap(({ page = [] }) => page);
  return [...new Set([...older, ...newest].map(([id]) => id))];
}
