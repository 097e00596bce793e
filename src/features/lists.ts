import { concat, connect, defer, distinctUntilChanged, EMPTY, filter, map, merge, of } from 'rxjs';
import { ReplaySubject, scan, share, skip, switchMap, takeUntil, type Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import { capabilityOf, reuse, type List } from '../connection/fetchList.js';
import type { Lease } from '../connection/lease.js';
import { liveList } from '../connection/liveList.js';
import type { Snapshot } from '../connection/snapshot.js';
import { sameData } from '../data/values.js';
import type { ListKind } from '../model/session.js';

interface ListState<K extends ListKind> {
  /** Whether the server has just given these items. */
  readonly given: boolean;
  readonly items: List<K>;
}

/** Where a list comes from: a session, or the reason for which there is none. */
function sourceOf({ lease, state, unreachable }: Snapshot): Lease | 'down' | 'away' | 'waiting' {
  if (lease) return lease;
  if (state === 'failed') return 'down';
  return unreachable && state !== 'closed' ? 'away' : 'waiting';
}

/** A server's live lists of resources, templates and prompts. All subscribers of one share its fetches. */
export class Lists {
  readonly #states = new Map<ListKind, Observable<unknown>>();

  constructor(private readonly connection: Connection) {}

  /** A live list. It stays while the server reconnects or sleeps, and is empty while the server is down. */
  live<K extends ListKind>(kind: K): Observable<List<K>> {
    const { connection } = this;
    return defer(() => {
      connection.wake();
      connection.snapshot.lease?.refreshIfStale(capabilityOf(kind));
      return concat(connection.lookForSignIn() ?? EMPTY, this.#statesOf(kind));
    }).pipe(
      map(({ items }) => items),
      distinctUntilChanged(),
      connect((lists$) => merge(connection.activity.held$.pipe(takeUntil(lists$)), lists$)),
    );
  }

  /** Each list that differs from the one that the server gave before. */
  changes<K extends ListKind>(kind: K): Observable<List<K>> {
    const given$ =
      kind === 'tools'
        ? this.connection.snapshot$.pipe(
            map(({ lease, tools }) => ({ given: lease !== undefined, items: tools as List<K> })),
          )
        : this.#statesOf(kind);
    return given$.pipe(
      filter(({ given }) => given),
      map(({ items }) => items),
      distinctUntilChanged(sameData),
      skip(1),
    );
  }

  #statesOf<K extends ListKind>(kind: K): Observable<ListState<K>> {
    const states$ = this.#states.get(kind) ?? this.#follow(kind);
    this.#states.set(kind, states$);
    return states$ as Observable<ListState<K>>;
  }

  #follow<K extends ListKind>(kind: K): Observable<ListState<K>> {
    const { connection } = this;
    const none: ListState<K> = { given: false, items: Object.freeze([]) };
    return connection.snapshot$.pipe(
      map(sourceOf),
      distinctUntilChanged(),
      switchMap((source): Observable<List<K> | 'down' | undefined> => {
        if (source === 'waiting') return EMPTY;
        if (source === 'down') return of(source);
        return source === 'away' ? of(undefined) : liveList(source, kind, connection);
      }),
      scan(
        ({ items }, next) =>
          typeof next === 'object'
            ? { given: true, items: reuse(kind, items, next) }
            : { given: false, items: reuse(kind, items, next ? [] : items) },
        none,
      ),
      share({ connector: () => new ReplaySubject(1) }),
    );
  }
}
