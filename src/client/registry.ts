import {
  BehaviorSubject,
  defaultIfEmpty,
  EMPTY,
  isObservable,
  merge,
  Subject,
  Subscription,
  type Observable,
} from 'rxjs';
import type { Connections } from '../call/scope.js';
import type { Connection } from '../connection/connection.js';
import { change, waitingChanges } from '../rx/changes.js';
import { closedError, McpClientError, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { Pending } from '../rx/pending.js';
import { isRecord, sameData } from '../data/values.js';
import { idleHandlers } from '../handlers/handlerSet.js';
import { CatalogCache } from './catalogCache.js';
import { check } from './checkOptions.js';
import type { EventBus } from './eventBus.js';
import * as codecs from './optionCodecs.js';
import type { ClientOptions, ConnectionMap, LiveConnections } from './options.js';
import { Server, type ServerHome } from './server.js';
import { toSetup } from './toSetup.js';

const removed = (name: string) => new Fault(name, 'closed', 'was removed from the connections.');

/** The client's servers, kept in step with its `connections` option. */
export class Registry implements Connections, ServerHome {
  /** In config order. */
  servers: readonly Server[] = [];
  all: readonly Connection[] = [];
  /** Why the latest value of a live `connections` was not taken. */
  problem: McpClientError | undefined;
  /** Whether `connections` has had its first value. */
  isKnown = false;
  readonly isEager: boolean;
  readonly startupWaitMs: number;
  readonly emit: ServerHome['emit'];
  readonly cacheFor: ServerHome['cacheFor'];
  /** The links that are closing and the writes to the cache, of present and former servers. */
  readonly pending = new Pending();
  /** Emits at once, and when the servers or their tools have changed. Statuses are reported after it. */
  readonly toolChanges$ = new BehaviorSubject<void>(undefined);
  /** Emits after any change, and completes when all servers have closed. */
  readonly changes$ = new Subject<unknown>();

  #isStarted = false;
  #byName = new Map<string, Server>();
  /** How many servers have yet to close, and one for the registry itself. */
  #open = 1;
  readonly #following = new Subscription();

  readonly #allSetups = () => [...this.#byName.values()].map(({ setup }) => setup);

  /** A mistake in a fixed map throws; one in a live map is a warning. */
  constructor(
    private readonly options: ClientOptions,
    private readonly bus: EventBus,
  ) {
    const { connections = {}, enabled = true, initialized = true, catalogCache } = options;
    this.isEager = initialized;
    this.startupWaitMs = options.startupWaitMs ?? 10_000;
    this.emit = bus.emit;
    this.cacheFor =
      catalogCache &&
      ((connection) => new CatalogCache(catalogCache, connection, this.pending.add));
    if (enabled && isObservable(connections)) this.#follow(connections);
    else this.#apply(enabled ? (connections as ConnectionMap) : {});
  }

  get(name: string): Server | undefined {
    return this.#byName.get(name);
  }

  named(name: string): Server {
    const server = this.get(name);
    if (!server) throw removed(name);
    return server;
  }

  whyAbsent(name: string): McpClientError | undefined {
    const snapshot = this.get(name)?.connection.snapshot;
    if (!snapshot) return removed(name);
    return snapshot.isListed ? undefined : snapshot.error;
  }

  /**
   * Notes a use of the catalog. It has the servers listed that are not, and from now on each that is
   * added. It may give a stream to wait for: of its servers, or of changes to come.
   */
  use(): Observable<never> | undefined {
    this.#isStarted = true;
    const waits = [...this.servers.map((server) => server.use()), waitingChanges()];
    const waits$ = waits.filter((wait$) => wait$ !== undefined);
    return waits$.length > 0 ? merge(...waits$) : undefined;
  }

  close(): void {
    this.#following.unsubscribe();
    change(() => {
      this.toolChanges$.complete();
      for (const [name, server] of this.#byName) server.close(closedError(name));
      this.#countClosed();
    });
  }

  #watch(server: Server): void {
    const { name, snapshot$ } = server.connection;
    this.#open++;
    snapshot$.subscribe({
      next: (snapshot) => {
        if (server.takeTools(snapshot)) this.toolChanges$.next();
        server.reportStatus();
        this.changes$.next(0);
      },
      complete: () => {
        if (this.get(name) !== server) this.emit({ type: 'connection-removed', connection: name });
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
        next: (map) => change(() => accept(map)),
        error: (error: unknown) => change(() => reject(error)),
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
    const entries = Object.entries(configs).map(([name, config]) => ({
      name,
      setup:
        this.#setupOf(name, config) ??
        toSetup(name, config, this.options, this.pending.add, this.#allSetups),
    }));

    this.problem = undefined;
    this.#byName = new Map(
      entries.map(({ name, setup }) => [name, before.get(name) ?? new Server(name, setup, this)]),
    );
    for (const { name, setup } of entries) {
      if (before.has(name)) this.named(name).configure(setup);
      else this.#watch(this.named(name));
    }
    if (!this.isKnown) idleHandlers(this.options, this.#byName).forEach(this.bus.warn);
    this.#publish();
    for (const [name, server] of before) if (!this.get(name)) server.close(removed(name));
    if (this.#isStarted) for (const server of this.servers) server.list();
  }

  #publish(): void {
    this.isKnown = true;
    this.servers = [...this.#byName.values()];
    this.all = this.servers.map(({ connection }) => connection);
    this.toolChanges$.next();
    this.changes$.next(0);
  }
}
