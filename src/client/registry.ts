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
import { isRecord, sameData } from '../data/values.js';
import { idleHandlers } from '../handlers/handlerSet.js';
import { CatalogCache } from '../catalog/catalogCache.js';
import { check } from './checkOptions.js';
import type { EventBus } from './eventBus.js';
import * as codecs from './optionCodecs.js';
import type { ClientOptions, ConnectionMap, LiveConnections } from './options.js';
import { Entry, type EntryOwner } from './entry.js';
import { toSetup } from './toSetup.js';

const removed = (name: string) => new Fault(name, 'closed', 'was removed from the connections.');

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
  #byName = new Map<string, Entry>();
  /** How many servers have yet to close, and one for the registry itself. */
  #open = 1;
  readonly #following = new Subscription();

  readonly #allSetups = () => [...this.#byName.values()].map(({ setup }) => setup);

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
    else this.#apply(enabled ? (connections as ConnectionMap) : {});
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
      this.problem =
        cause instanceof McpClientError
          ? cause
          : new McpClientError('config', messageOf(cause), { cause });
      this.bus.warn(`The connections stay as they are. ${this.problem.message}`);
      this.#publish();
    };
    const accept = (map: ConnectionMap) => {
      try {
        const isPlain = isRecord(map) && Object.getPrototypeOf(map) === Object.prototype;
        const changed = isPlain && Object.entries(map).filter((entry) => !this.#setupOf(...entry));
        check(codecs.connections, changed ? Object.fromEntries(changed) : map, 'connections');
        this.#apply(map);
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

  /** The present setup of an entry that has not changed. */
  #setupOf(name: string, config: unknown) {
    const setup = this.get(name)?.setup;
    return setup && sameData(setup.config, config) ? setup : undefined;
  }

  /** Takes a map whole or not at all. */
  #apply(configs: ConnectionMap): void {
    const before = this.#byName;
    const wanted = Object.entries(configs).map(([name, config]) => ({
      name,
      setup:
        this.#setupOf(name, config) ??
        toSetup(name, config, this.options, this.runtime.pending.add, this.#allSetups),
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
