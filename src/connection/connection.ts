import type { LoggingLevel } from '@modelcontextprotocol/client';
import {
  BehaviorSubject,
  catchError,
  combineLatest,
  concat,
  defer,
  distinctUntilChanged,
  EMPTY,
  filter,
  first,
  ignoreElements,
  map,
  merge,
  observeOn,
  of,
  queueScheduler,
  race,
  ReplaySubject,
  scan,
  share,
  Subject,
  switchMap,
  takeUntil,
  tap,
} from 'rxjs';
import type { MonoTypeOperatorFunction, Observable } from 'rxjs';
import { messageOf, type McpClientError } from '../core/errors.js';
import type { ConnectionStatus, McpEvent } from '../core/events.js';
import { Fault } from '../core/fault.js';
import type { Session, SessionHost } from '../core/session.js';
import { after } from '../core/time.js';
import type { ConnectionInfo } from '../core/tool.js';
import { sameData } from '../core/values.js';
import { routeWarnings } from '../core/warnings.js';
import { Clock } from './clock.js';
import { deadline, type Limits } from './deadline.js';
import { sessionHost } from './host.js';
import { openLease, type Lease } from './lease.js';
import { liveList, type ListContext } from './liveList.js';
import { liveness } from './liveness.js';
import { Roots } from './roots.js';
import type { Setup } from './setup.js';
import { advance, IDLE, type Snapshot, type Step } from './snapshot.js';
import { supervise } from './supervise.js';

const MAX_WARNINGS = 20;

/** One server over time: its sessions come and go, and its state stays. */
export class Connection implements ListContext {
  readonly clock = new Clock();
  readonly roots = new Roots((message) => this.warn(message));
  /** The level that each new session is given. */
  logLevel: LoggingLevel | undefined;

  readonly #starts = new Subject<void>();
  readonly #closing = new Subject<McpClientError>();
  readonly #snapshot = new BehaviorSubject(IDLE);
  readonly #warnings = new BehaviorSubject<readonly string[]>([]);
  readonly #info = new BehaviorSubject<ConnectionInfo | undefined>(undefined);

  /** Emits the latest handshake once there is one. A server may speak before we have taken in its first. */
  readonly firstInfo$ = this.#info.pipe(first(Boolean));
  /** Replays, and completes after the state `closed`. */
  readonly snapshot$ = this.#snapshot.asObservable();
  readonly status$: Observable<ConnectionStatus> = combineLatest([
    this.#snapshot,
    this.#warnings,
  ]).pipe(
    map(([{ state, attempt, error }, warnings]) => ({
      state,
      attempt,
      warnings,
      ...(error && state !== 'closed' && { error: { code: error.code, message: error.message } }),
    })),
    distinctUntilChanged(sameData),
    share({
      connector: () => new ReplaySubject(1),
      resetOnComplete: false,
      resetOnRefCountZero: false,
    }),
  );

  constructor(
    readonly name: string,
    public setup: Setup,
    readonly emit: (event: McpEvent) => void,
  ) {
    this.#adopt(setup);
    const life$ = this.#starts.pipe(
      switchMap(() =>
        concat(
          of<Step>({ type: 'start' }),
          defer(() => this.#supervised()),
        ),
      ),
      takeUntil(this.#closing),
    );
    merge(life$, this.#closing.pipe(map((error): Step => ({ type: 'close', error }))))
      // A subscriber may react by reconnecting or closing; the others must still see the steps in order.
      .pipe(observeOn(queueScheduler), scan(advance, IDLE))
      .subscribe(this.#snapshot);
  }

  get snapshot(): Snapshot {
    return this.#snapshot.value;
  }

  /** Connects, if that has not been done yet. */
  start(): void {
    if (this.snapshot.state === 'idle') this.restart();
  }

  /** Connects anew, from any state but `closed`. */
  restart(): void {
    this.#starts.next();
  }

  /** Takes a changed config, and connects with it unless the connection is idle. */
  configure(setup: Setup): void {
    this.#adopt(setup);
    this.setup = setup;
    if (this.snapshot.state !== 'idle') this.restart();
  }

  /** Ends the connection. Requests in flight may finish; later ones fail with `why`. */
  close(why: McpClientError): void {
    this.#closing.next(why);
    this.roots.close();
    for (const subject of [this.#closing, this.#starts, this.#warnings]) subject.complete();
  }

  warn(message: string): void {
    const known = this.#warnings.value;
    if (!known.includes(message)) this.#warnings.next([...known, message].slice(-MAX_WARNINGS));
    this.emit({ type: 'warning', connection: this.name, message });
  }

  limit<T>(what: string): MonoTypeOperatorFunction<T> {
    return deadline(this.clock, this.limits(what));
  }

  /** The deadline of a request, with the errors that say what to do about it. */
  limits(what: string, timeoutMs = this.setup.requestTimeoutMs, waitedMs = 0): Limits {
    const capMs = this.setup.maxCallMs;
    const error = (passed: 'timeout' | 'cap') => {
      const { state, error: cause } = this.snapshot;
      if (passed === 'cap')
        return new Fault(
          this.name,
          'timeout',
          `did not finish ${what} within maxCallMs, ${capMs} ms.`,
        );
      const advice =
        state === 'ready' || !cause
          ? 'Raise requestTimeoutMs or timeoutMs if it needs longer.'
          : `It is ${state}. ${cause.message}`;
      return new Fault(
        this.name,
        'timeout',
        `did not answer ${what} within ${timeoutMs} ms. ${advice}`,
        { cause },
      );
    };
    return { timeoutMs, capMs, waitedMs, error };
  }

  /** The latest handshake. */
  get info(): ConnectionInfo | undefined {
    return this.#info.value;
  }

  /** This connection, as its sessions see it. */
  host(): SessionHost {
    return sessionHost(this.setup, this);
  }

  #adopt({ logLevel, roots$ }: Setup): void {
    this.logLevel = logLevel;
    this.roots.follow(roots$);
  }

  #supervised(): Observable<Step> {
    const { setup, name } = this;
    const host = this.host();
    const ms = setup.requestTimeoutMs;
    const tooSlow$ = after(ms).pipe(
      map(() => {
        const advice = 'Check that it is an MCP server, or raise requestTimeoutMs.';
        throw new Fault(name, 'timeout', `did not finish the handshake within ${ms} ms. ${advice}`);
      }),
    );
    const attempt$ = setup.connector$.pipe(
      switchMap((connector) =>
        race(
          openLease(connector, host, (session) => this.#describe(session, host)),
          tooSlow$,
        ),
      ),
      switchMap((lease) => this.#serve(lease, setup)),
    );
    return supervise(name, attempt$, setup.reconnect);
  }

  /** An unchanged handshake keeps its identity, and with it the tools keep theirs. */
  #describe(
    { initializeResult }: Session,
    { clientInfo, capabilities }: SessionHost,
  ): ConnectionInfo {
    const known = this.#info.value;
    const info = {
      name: this.name,
      clientInfo,
      clientCapabilities: capabilities,
      initializeResult,
    };
    if (known && sameData(known, info)) return known;
    routeWarnings(info, (message) => this.warn(message));
    this.#info.next(info);
    return info;
  }

  /** Emits the session's tools for as long as it is well. */
  #serve(lease: Lease, setup: Setup): Observable<Step> {
    const { session } = lease;
    const level = session.initializeResult.capabilities.logging && this.logLevel;
    const restoreLevel$ = (level ? session.setLogLevel(level) : EMPTY).pipe(
      this.limit('the log level'),
      catchError((error: unknown) =>
        of(this.warn(`The log level could not be set. ${messageOf(error)}`)),
      ),
    );
    const tools$ = liveList(session, 'tools', this, lease.freshness).pipe(
      filter(Boolean),
      map((tools) => setup.select(tools, (message) => this.warn(message))),
      map((tools): Step => ({ type: 'up', lease, tools })),
    );
    const announceRoots$ = setup.rootChangeNotification
      ? this.roots.changes$.pipe(tap(() => session.rootsChanged()))
      : EMPTY;
    return merge(
      session.lost$,
      liveness(lease, setup.reconnect.livenessMs),
      announceRoots$.pipe(ignoreElements()),
      concat(restoreLevel$.pipe(ignoreElements()), tools$),
    );
  }
}
