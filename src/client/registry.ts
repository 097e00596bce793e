import {
  combineLatest,
  defaultIfEmpty,
  distinctUntilChanged,
  isObservable,
  observeOn,
  of,
  queueScheduler,
  ReplaySubject,
  Subscription,
  switchMap,
  type Observable,
} from 'rxjs';
import { closedError, McpClientError, messageOf } from '../core/errors.js';
import { Fault } from '../core/fault.js';
import { sameData, sameItems } from '../core/values.js';
import { handlersIn } from '../handlers/handlerSet.js';
import { check } from './checkOptions.js';
import type { EventBus } from './eventBus.js';
import type { ClientOptions, ConnectionMap, LiveConnections } from './options.js';
import { Server } from './server.js';
import { toSetup } from './toSetup.js';

/** The client's servers, kept in step with its `connections` option. */
export class Registry {
  /** Why the latest value of a live `connections` was not taken. */
  problem: McpClientError | undefined;
  /** Whether `connections` has had its first value. */
  known = false;
  #servers = new Map<string, Server>();
  #started = false;
  readonly #lists = new ReplaySubject<readonly Server[]>(1);
  readonly #following = new Subscription();
  readonly #closings = new Set<Promise<unknown>>();

  /** In config order. It emits once `connections` is known. */
  readonly servers$ = this.#lists.pipe(distinctUntilChanged(sameItems));

  /** A mistake in a fixed map throws; one in a live map is a warning. */
  constructor(
    private readonly options: ClientOptions,
    private readonly bus: EventBus,
  ) {
    const { connections = {}, enabled = true } = options;
    if (enabled && isObservable(connections)) this.#follow(connections);
    else this.#apply(enabled ? (connections as ConnectionMap) : {});
  }

  get(name: string): Server | undefined {
    return this.#servers.get(name);
  }

  get servers(): readonly Server[] {
    return [...this.#servers.values()];
  }

  /** The latest value of one stream of each server, whenever any changes. */
  combine<T>(stream: (server: Server) => Observable<T>): Observable<readonly T[]> {
    return this.servers$.pipe(
      switchMap((servers) => (servers.length > 0 ? combineLatest(servers.map(stream)) : of([]))),
    );
  }

  /** Connects all servers, and from now on each that is added. */
  start(): void {
    this.#started = true;
    for (const { connection } of this.servers) connection.start();
  }

  close(): void {
    this.#following.unsubscribe();
    if (!this.known) this.#lists.next([]);
    for (const [name, server] of this.#servers) server.close(closedError(name));
    this.#lists.complete();
  }

  /** Resolves when every link that is closing, of present and former servers, has closed. */
  async released(): Promise<void> {
    while (this.#closings.size > 0) await Promise.all(this.#closings);
  }

  #follow(connections$: LiveConnections): void {
    const reject = (cause: unknown) => {
      this.problem =
        cause instanceof McpClientError
          ? cause
          : new McpClientError('config', messageOf(cause), { cause });
      this.bus.warn(`The connections stay as they are. ${this.problem.message}`);
      if (!this.known) this.#publish();
    };
    const accept = (map: ConnectionMap) => {
      try {
        check('connections', map);
        this.#apply(map);
      } catch (error) {
        reject(error);
      }
    };
    this.#following.add(connections$.warnings$?.subscribe({ next: this.bus.warn, error: reject }));
    this.#following.add(
      connections$
        .pipe(defaultIfEmpty({}), observeOn(queueScheduler))
        .subscribe({ next: accept, error: reject }),
    );
  }

  /** Takes a map whole or not at all. */
  #apply(configs: ConnectionMap): void {
    const before = this.#servers;
    const entries = Object.entries(configs).map(([name, config]) => {
      const known = before.get(name)?.setup;
      const setup =
        known && sameData(known.config, config)
          ? known
          : toSetup(name, config, this.options, (closing) => this.#track(closing));
      return { name, setup };
    });

    this.problem = undefined;
    this.#servers = new Map(
      entries.map(({ name, setup }) => [
        name,
        before.get(name) ?? new Server(name, setup, this.bus, () => this.get(name)),
      ]),
    );
    for (const { name, setup } of entries) this.get(name)?.configure(setup);
    if (!this.known) this.#warnOfIdleHandlers();
    this.#publish();
    for (const [name, server] of before) {
      if (!this.#servers.has(name)) this.#remove(name, server);
    }
    if (this.#started) this.start();
  }

  #remove(name: string, server: Server): void {
    const complete = () => this.bus.emit({ type: 'connection-removed', connection: name });
    server.connection.status$.subscribe({ complete });
    server.close(new Fault(name, 'closed', 'was removed from the connections.'));
  }

  #publish(): void {
    this.known = true;
    this.#lists.next(this.servers);
  }

  #warnOfIdleHandlers(): void {
    const { handlers = [], annotationScanner = true, enabled = true } = this.options;
    if (!enabled) return;
    handlers.forEach((entry, index) => {
      const found = handlersIn([entry], annotationScanner);
      if (annotationScanner && found.length === 0)
        this.bus.warn(`handlers.${index} has no @Mcp… method.`);
      for (const { kind, clients = [] } of found) {
        for (const name of clients.filter((client) => !this.get(client))) {
          this.bus.warn(
            `A ${kind} handler is for "${name}", but there is no connection of that name.`,
          );
        }
      }
    });
  }

  #track(closing: Promise<unknown>): void {
    const settled: Promise<unknown> = closing
      .catch(() => undefined)
      .then(() => this.#closings.delete(settled));
    this.#closings.add(settled);
  }
}
