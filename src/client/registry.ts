import { BehaviorSubject, defaultIfEmpty, EMPTY, isObservable, merge, Observable } from 'rxjs';
import { Subject, Subscription } from 'rxjs';
import type { Servers } from '../call/origin.js';
import type { Connection } from '../connection/connection.js';
import { keepConnected } from '../connection/keepConnected.js';
import type { Transition } from '../connection/snapshot.js';
import { isolated, type ChangeQueue } from '../rx/changeQueue.js';
import { closedError, McpClientError, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Runtime } from './runtime.js';
import { isRecord } from '../data/values.js';
import { idleHandlers } from '../handlers/handlerSet.js';
import { CatalogCache } from '../catalog/catalogCache.js';
import { check } from './checkOptions.js';
import type { EventBus } from './eventBus.js';
import * as codecs from './optionCodecs.js';
import type { ClientOptions, ConnectionConfig, ConnectionMap, LiveConnections } from './options.js';
import { Entry, type EntryOwner } from './entry.js';
import { isSameEntry, wrongEntry } from './liveEntries.js';
import { toSetup, type ClientSetup } from './toSetup.js';

const removed = (name: string) => new Fault(name, 'closed', 'was removed from the connections.');

const asMistake = (cause: unknown) =>
  cause instanceof McpClientError
    ? cause
    : new McpClientError('config', messageOf(cause), { cause });

/** The client's servers, kept in step with its `connections` option. */
export class Registry implements Servers, EntryOwner {
  /** In config order. */
  entries: readonly Entry[] = [];
  connections: ReadonlyMap<string, Connection> = new Map();
  /** Why the latest value of a live `connections` was not taken. */
  problem: McpClientError | undefined;
  /** Whether `connections` has had its first value. */
  isKnown = false;
  readonly isEager: boolean;
  readonly startupWaitMs: number;
  readonly emit: EntryOwner['emit'];
  readonly cacheFor: EntryOwner['cacheFor'];
  readonly queue: ChangeQueue;
  /** Emits at once, and when the servers or their tools have changed. Statuses are reported after it. */
  readonly toolChanges$ = new BehaviorSubject<void>(undefined);
  /** Emits after any change, and completes when all servers have closed. */
  readonly changes$ = new Subject<unknown>();
  /** While it is subscribed, servers that have yet to list their tools are not given up. */
  readonly awaitingTools$ = new Observable<never>(() => {
    this.#toolSubscribers++;
    return () => this.#toolSubscribers--;
  });

  #toolSubscribers = 0;
  #isStarted = false;
  /** The setups that stand in for entries with a mistake. */
  readonly #standIns = new WeakSet<ClientSetup>();
  #byName = new Map<string, Entry>();
  /** How many servers have yet to close, and one for the registry itself. */
  #open = 1;
  readonly #following = new Subscription();

  readonly #allSetups = () => [...this.#byName.values()].map(({ setup }) => setup);

  readonly #setupOf = (name: string, config: ConnectionConfig, options = this.options) =>
    toSetup(name, config, options, this.runtime.pending.add, this.#allSetups);

  /** A mistake in a fixed map throws; one in a live map is a warning. */
  constructor(
    private readonly options: ClientOptions,
    private readonly runtime: Runtime,
    private readonly bus: EventBus,
  ) {
    this.queue = runtime.queue;
    const { connections = {}, enabled = true, initialized = true, catalogCache } = options;
    this.isEager = initialized;
    this.startupWaitMs = options.startupWaitMs ?? 10_000;
    this.emit = bus.emit;
    this.cacheFor =
      catalogCache &&
      ((connection) => new CatalogCache(catalogCache, connection, this.runtime.pending.add));
    if (enabled && isObservable(connections)) this.#follow(connections);
    else this.#apply(enabled ? (connections as ConnectionMap) : {}, this.#setupOf);
  }

  get(name: string): Entry | undefined {
    return this.#byName.get(name);
  }

  named(name: string): Entry {
    const entry = this.get(name);
    if (!entry) throw removed(name);
    return entry;
  }

  whyAbsent(name: string): McpClientError | undefined {
    const snapshot = this.get(name)?.connection.snapshot;
    if (!snapshot) return removed(name);
    return snapshot.isListed ? undefined : snapshot.error;
  }

  afterChanges(): Observable<never> | undefined {
    return this.queue.afterChanges();
  }

  keepConnected(connection: Connection): Observable<Transition> {
    return keepConnected(connection, () => this.#toolSubscribers > 0);
  }

  /**
   * Called whenever the catalog is read. Each server whose tools are unknown is asked for them, and so
   * is each that is added later. It may give a stream that the reader has to wait for.
   */
  noteUse(): Observable<never> | undefined {
    this.#isStarted = true;
    const ofEntries = this.entries.map(({ finder, setup }) => finder.noteUse(setup));
    const waits = [...ofEntries, this.afterChanges()];
    const waits$ = waits.filter((wait$) => wait$ !== undefined);
    return waits$.length > 0 ? merge(...waits$) : undefined;
  }

  close(): void {
    isolated(() => this.#following.unsubscribe());
    this.queue.change(() => {
      this.toolChanges$.complete();
      for (const [name, entry] of this.#byName) entry.close(closedError(name));
      this.#countClosed();
    });
  }

  #watch(entry: Entry): void {
    const { name, snapshot$ } = entry.connection;
    this.#open++;
    snapshot$.subscribe({
      next: (snapshot) => {
        if (entry.takeTools(snapshot)) this.toolChanges$.next();
        entry.reportStatus();
        this.changes$.next(0);
      },
      complete: () => {
        if (this.get(name) !== entry) this.emit({ type: 'connection-removed', connection: name });
        this.#countClosed();
      },
    });
  }

  #countClosed(): void {
    if (--this.#open === 0) this.changes$.complete();
  }

  #follow(connections$: LiveConnections): void {
    const reject = (cause: unknown) => {
      this.problem = asMistake(cause);
      this.bus.warn(`The connections stay as they are. ${this.problem.message}`);
      this.#publish();
    };
    const accept = (map: ConnectionMap) => {
      try {
        const isPlain = isRecord(map) && Object.getPrototypeOf(map) === Object.prototype;
        if (!isPlain) check(codecs.connections, map, 'connections');
        this.#apply(map, (name, config) => this.#liveSetupOf(name, config));
      } catch (error) {
        reject(error);
      }
    };
    const { warnings$ = EMPTY } = connections$;
    this.#following.add(warnings$.subscribe({ next: this.bus.warn, error: reject }));
    this.#following.add(
      connections$.pipe(defaultIfEmpty({})).subscribe({
        next: (map) => this.queue.change(() => accept(map)),
        error: (error: unknown) => this.queue.change(() => reject(error)),
      }),
    );
  }

  /** A mistake concerns only its own entry: one that was right before stays as it was, and any other fails. */
  #liveSetupOf(name: string, config: ConnectionConfig): ClientSetup {
    const present = this.get(name)?.setup;
    if (present && isSameEntry(present.config, config)) return present;
    try {
      check(codecs.connections, { [name]: config }, 'connections');
      return this.#setupOf(name, config);
    } catch (cause) {
      const mistake = asMistake(cause);
      const stays = present && !this.#standIns.has(present);
      this.bus.warn(
        `Connection "${name}" ${stays ? 'stays as it is' : 'cannot be used'}. ${mistake.message}`,
      );
      if (stays) return present;
      const standIn = { ...this.#setupOf(name, wrongEntry(name, mistake), {}), config };
      this.#standIns.add(standIn);
      return standIn;
    }
  }

  #apply(
    configs: ConnectionMap,
    setupOf: (name: string, config: ConnectionConfig) => ClientSetup,
  ): void {
    const before = this.#byName;
    const wanted = Object.entries(configs).map(([name, config]) => ({
      name,
      setup: setupOf(name, config),
    }));

    this.problem = undefined;
    this.#byName = new Map(
      wanted.map(({ name, setup }) => [name, before.get(name) ?? new Entry(name, setup, this)]),
    );
    for (const { name, setup } of wanted) {
      if (before.has(name)) this.named(name).configure(setup);
      else this.#watch(this.named(name));
    }
    if (!this.isKnown) idleHandlers(this.options, this.#byName).forEach(this.bus.warn);
    this.#publish();
    for (const [name, entry] of before) if (!this.get(name)) entry.close(removed(name));
    if (this.#isStarted) for (const entry of this.entries) entry.finder.find(entry.setup);
  }

  #publish(): void {
    this.isKnown = true;
    this.entries = [...this.#byName.values()];
    this.connections = new Map(this.entries.map(({ connection }) => [connection.name, connection]));
    this.toolChanges$.next();
    this.changes$.next(0);
  }
}
