import type {
  LoggingLevel,
  ReadResourceResult,
  ServerCapabilities,
} from '@modelcontextprotocol/client';
import {
  concat,
  connect,
  defer,
  distinctUntilChanged,
  EMPTY,
  filter,
  finalize,
  map,
  merge,
  of,
  ReplaySubject,
  retry,
  scan,
  share,
  skip,
  switchMap,
  takeUntil,
  tap,
  timer,
} from 'rxjs';
import type { Observable } from 'rxjs';
import { hasCode, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Caller, ListKind, RequestResults, Session } from '../model/session.js';
import type { RequestOptions } from '../model/tool.js';
import { sameData } from '../data/values.js';
import { coalesce } from './coalesce.js';
import type { Connection } from './connection.js';
import { capabilityOf, reuse, type List } from './fetchList.js';
import type { Lease } from './lease.js';
import { liveList } from './liveList.js';
import { request } from './request.js';

const RESUBSCRIBE_MS = 1000;
const MAX_RESUBSCRIBE_MS = 30_000;

const CAPABILITIES = {
  'resources/read': 'resources',
  'prompts/get': 'prompts',
  'completion/complete': 'completions',
} as const satisfies Record<keyof RequestResults, keyof ServerCapabilities>;

/** Shared while subscribed, with the latest value for latecomers. */
const shareLatest = <T>() => share<T>({ connector: () => new ReplaySubject(1) });

/** Whether the same request may well succeed a moment later. */
const isPassing = (error: unknown) =>
  hasCode(error, 'timeout') || hasCode(error, 'interrupted') || hasCode(error, 'connect');

/** What a server offers besides tools: resources, prompts, completion and its log level. */
export class Features {
  readonly #lists = new Map<ListKind, Observable<unknown>>();
  readonly #watches = new Map<string, Observable<ReadResourceResult>>();

  constructor(private readonly connection: Connection) {}

  /** A live list. It stays while the server reconnects or sleeps, and is empty while the server is down. */
  list<K extends ListKind>(kind: K): Observable<List<K>> {
    const { connection } = this;
    return defer(() => {
      connection.wake();
      connection.snapshot.lease?.noteUse(capabilityOf(kind));
      return concat(connection.lookForSignIn() ?? EMPTY, this.#states(kind));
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
        : this.#states(kind);
    return given$.pipe(
      filter(({ given }) => given),
      map(({ items }) => items),
      distinctUntilChanged(sameData),
      skip(1),
    );
  }

  ask<M extends keyof RequestResults>(
    method: M,
    params: Record<string, unknown>,
    options: RequestOptions = {},
  ): Observable<RequestResults[M]> {
    const send = (session: Session, caller: Caller) =>
      this.#needing(session, CAPABILITIES[method]).request(method, params, caller);
    return request(this.connection, method, send, options) as Observable<RequestResults[M]>;
  }

  /** Any method, such as one of an extension. */
  askFor(method: string, params: Record<string, unknown>, options: RequestOptions = {}) {
    const send = (session: Session, caller: Caller) => session.request(method, params, caller);
    return request(this.connection, method, send, options);
  }

  /** Fetches the lists again, and emits once the tools have come. */
  refresh(): Observable<unknown> {
    const { connection } = this;
    return defer(() => {
      const { lease } = connection.snapshot;
      // A new session fetches them anyway.
      const again = (session: Session) =>
        session === lease?.session ? lease.freshness.refresh() : of(undefined);
      return request(connection, 'a refresh', again);
    });
  }

  setLogLevel(level: LoggingLevel): Observable<unknown> {
    this.connection.logLevel = level;
    return request(this.connection, 'the log level', (session) =>
      this.#needing(session, 'logging').setLogLevel(level),
    );
  }

  /** A resource's contents over time. All who watch one URI share one subscription at the server. */
  watch(uri: string): Observable<ReadResourceResult> {
    return defer(() => {
      const watch$ =
        this.#watches.get(uri) ??
        this.#watch(uri).pipe(
          finalize(() => this.#watches.delete(uri)),
          shareLatest(),
        );
      this.#watches.set(uri, watch$);
      return watch$;
    });
  }

  /** The connection's sessions, with `undefined` between them. It stays awake meanwhile. */
  sessions(what: string): Observable<Session | undefined> {
    const { activity, snapshot$ } = this.connection;
    // Like any request, it fails if the server is not there to begin with.
    return request(this.connection, what, () => of(undefined)).pipe(
      switchMap(() => snapshot$),
      map(({ lease }) => lease?.session),
      distinctUntilChanged(),
      tap({ subscribe: () => activity.count(1), finalize: () => activity.count(-1) }),
    );
  }

  #watch(uri: string): Observable<ReadResourceResult> {
    const { connection } = this;
    const patiently = <T>() =>
      retry<T>({
        resetOnSuccess: true,
        delay: (error: unknown, failures) => {
          if (!isPassing(error)) throw error;
          connection.warn(`Watching ${uri} is held up. ${messageOf(error)}`);
          return timer(Math.min(RESUBSCRIBE_MS * 2 ** (failures - 1), MAX_RESUBSCRIBE_MS));
        },
      });
    const watchOn = (session: Session) =>
      this.#needing(session, 'resources', 'subscribe')
        .watch(uri)
        .pipe(
          patiently(),
          coalesce(() => this.ask('resources/read', { uri }).pipe(patiently())),
        );
    return this.sessions(`a watch of ${uri}`).pipe(
      switchMap((session) => (session ? watchOn(session) : EMPTY)),
    );
  }

  #states<K extends ListKind>(kind: K): Observable<{ given: boolean; items: List<K> }> {
    const { connection } = this;
    const sourceOf = (
      from: Lease | 'down' | 'waiting' | 'away',
    ): Observable<List<K> | 'down' | undefined> => {
      if (from === 'waiting') return EMPTY;
      return from === 'down'
        ? of(from)
        : from === 'away'
          ? of(undefined)
          : liveList(from, kind, connection);
    };
    const none: List<K> = Object.freeze([]);
    const states$ =
      this.#lists.get(kind) ??
      connection.snapshot$.pipe(
        map(
          ({ lease, state, unreachable }) =>
            lease ??
            (state === 'failed' ? 'down' : unreachable && state !== 'closed' ? 'away' : 'waiting'),
        ),
        distinctUntilChanged(),
        switchMap(sourceOf),
        scan(
          ({ items }, next) =>
            typeof next === 'object'
              ? { given: true, items: reuse(kind, items, next) }
              : { given: false, items: reuse(kind, items, next ? [] : items) },
          { given: false, items: none },
        ),
        shareLatest(),
      );
    this.#lists.set(kind, states$);
    return states$ as Observable<{ given: boolean; items: List<K> }>;
  }

  /** The session, if its server has the capability. */
  #needing(session: Session, capability: keyof ServerCapabilities, flag?: string): Session {
    const { capabilities, protocolVersion } = session.initializeResult;
    const declared: Record<string, unknown> | undefined = capabilities[capability];
    if (declared && (flag === undefined || declared[flag])) return session;
    // Completion is older than its capability.
    if (capability === 'completions' && protocolVersion < '2025-03-26') return session;
    const missing = flag ? `${capability}.${flag}` : capability;
    const text = `cannot do that: its server lacks the capability "${missing}".`;
    throw new Fault(this.connection.name, 'protocol', text);
  }
}
