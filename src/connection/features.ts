import type {
  LoggingLevel,
  ReadResourceResult,
  ServerCapabilities,
} from '@modelcontextprotocol/client';
import {
  defer,
  distinctUntilChanged,
  EMPTY,
  filter,
  finalize,
  map,
  of,
  ReplaySubject,
  retry,
  scan,
  share,
  skip,
  switchMap,
  timer,
} from 'rxjs';
import type { Observable } from 'rxjs';
import { hasCode, messageOf } from '../core/errors.js';
import { Fault } from '../core/fault.js';
import type { ListKind, RequestResults } from '../core/session.js';
import type { RequestOptions } from '../core/tool.js';
import { sameData } from '../core/values.js';
import type { Connection } from './connection.js';
import type { Lease } from './lease.js';
import { coalesce, liveList, reuse, type List } from './liveList.js';
import { request } from './request.js';

const RESUBSCRIBE_MS = 1000;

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

  /** A live list. It stays while the server reconnects, and is empty while the server is down. */
  list<K extends ListKind>(kind: K): Observable<List<K>> {
    return this.#states(kind).pipe(
      map(({ items }) => items),
      distinctUntilChanged(),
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
    const send = (lease: Lease) =>
      this.#needing(lease, CAPABILITIES[method]).request(method, params, options.context);
    return request(this.connection, method, send, options);
  }

  setLogLevel(level: LoggingLevel): Observable<unknown> {
    this.connection.logLevel = level;
    return request(this.connection, 'the log level', (lease) =>
      this.#needing(lease, 'logging').setLogLevel(level),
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

  #watch(uri: string): Observable<ReadResourceResult> {
    const { connection } = this;
    const patiently = <T>() =>
      retry<T>({
        delay: (error: unknown) => {
          if (!isPassing(error)) throw error;
          connection.warn(`Watching ${uri} is held up. ${messageOf(error)}`);
          return timer(RESUBSCRIBE_MS);
        },
      });
    const watchOn = (lease: Lease) =>
      this.#needing(lease, 'resources', 'subscribe')
        .watch(uri)
        .pipe(
          patiently(),
          coalesce(() => this.ask('resources/read', { uri }).pipe(patiently())),
        );
    const leases$ = connection.snapshot$.pipe(
      map(({ lease }) => lease),
      distinctUntilChanged(),
    );
    // Like any request, it fails if the server is not there to begin with.
    return request(connection, `a watch of ${uri}`, () => of(undefined)).pipe(
      switchMap(() => leases$),
      switchMap((lease) => (lease ? watchOn(lease) : EMPTY)),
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
          : liveList(from.session, kind, connection);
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

  /** The lease's session, if its server has the capability. */
  #needing({ session, info }: Lease, capability: keyof ServerCapabilities, flag?: string) {
    const declared: Record<string, unknown> | undefined =
      info.initializeResult.capabilities[capability];
    if (declared && (flag === undefined || declared[flag])) return session;
    const missing = flag ? `${capability}.${flag}` : capability;
    throw new Fault(
      info.name,
      'protocol',
      `cannot do that: its server lacks the capability "${missing}".`,
    );
  }
}
