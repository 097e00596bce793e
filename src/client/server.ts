import type { Tool } from '@modelcontextprotocol/client';
import { defer, finalize, ignoreElements, of, takeUntil, takeWhile, type Observable } from 'rxjs';
import { callServer } from '../call/pipeline.js';
import { ProgressTokens } from '../call/progressTokens.js';
import { ServerCall } from '../call/serverCall.js';
import { Connection } from '../connection/connection.js';
import { Features } from '../connection/features.js';
import { IDLE, isStarting, statusOf, type Snapshot } from '../connection/snapshot.js';
import type { McpClientError } from '../model/errors.js';
import type { ConnectionStatus, McpEvent } from '../model/events.js';
import { memoizeItems } from '../data/memoize.js';
import { after, now } from '../rx/time.js';
import type { CallEvent, CallOptions, ConnectionInfo, McpTool } from '../model/tool.js';
import { sameData } from '../data/values.js';
import type { CatalogCache } from './catalogCache.js';
import { attachHandlers, type NotificationHandlers } from './notificationHandlers.js';
import type { ClientSetup } from './toSetup.js';

/** What a server needs of its client. */
export interface ServerHome {
  readonly emit: (event: McpEvent) => void;
  /** Whether a cached server is connected before it is used. */
  readonly isEager: boolean;
  /** The longest that a listing waits for a server. */
  readonly startupWaitMs: number;
  readonly cacheFor: ((connection: Connection) => CatalogCache) | undefined;
  /** Gives the server that has this name now, so that a tool outlives the removal and return of its entry. Throws if none has. */
  named(name: string): Server;
}

const NO_TOOLS: readonly McpTool[] = [];

// A function of its own, so that a tool which outlives its server does not keep it.
function toolsFor(info: ConnectionInfo, home: ServerHome) {
  return memoizeItems((definition: Tool): McpTool => ({
    name: definition.name,
    definition,
    connection: info,
    invoke: (args, options) => defer(() => home.named(info.name).invoke(definition, args, options)),
  }));
}

/** The source of one entry's tools. It can list them without a session, and connects when one is called. */
export class Server {
  readonly connection: Connection;
  /** Its tools, before any policy. */
  tools = NO_TOOLS;
  status: ConnectionStatus = statusOf(IDLE);
  /** Whether it has been listed or has failed, at least once. */
  hasSettled = false;
  readonly #tokens = new ProgressTokens();
  readonly #cache: CatalogCache | undefined;
  #features: Features | undefined;
  #handlers: NotificationHandlers;
  #seen = IDLE;
  #triesUntil: number | undefined;
  #toolsOf: ((definitions: readonly Tool[]) => readonly McpTool[]) | undefined;
  #cacheState: 'unread' | 'reading' | 'read' = 'unread';

  constructor(
    name: string,
    public setup: ClientSetup,
    private readonly home: ServerHome,
  ) {
    this.connection = new Connection(name, setup, home.emit);
    this.#cache = home.cacheFor?.(this.connection);
    this.#handlers = this.#attach(setup);
    home.emit({ type: 'status', connection: name, status: this.status });
  }

  get features(): Features {
    return (this.#features ??= new Features(this.connection));
  }

  /** Takes in the connection's next snapshot, and tells whether the tools have changed. */
  takeTools(snapshot: Snapshot): boolean {
    const { tools, info, lease, isListed, unreachable } = snapshot;
    const before = this.#seen;
    this.#seen = snapshot;
    this.hasSettled ||= isListed || unreachable;
    const changed = tools !== before.tools || info !== before.info;
    // After a sign-out there is a session for a moment, but its tools are no longer known.
    if (lease && isListed && (changed || !before.lease))
      this.#cache?.write(this.setup, lease, tools);
    if (!changed || !info) return false;
    if (info !== before.info) this.#toolsOf = toolsFor(info, this.home);
    this.tools = this.#toolsOf?.(tools) ?? NO_TOOLS;
    return true;
  }

  /** Emits a `status` event, if the status has changed. */
  reportStatus(): void {
    const { snapshot, name } = this.connection;
    const status = statusOf(snapshot);
    if (sameData(status, this.status)) return;
    this.status = status;
    this.home.emit({ type: 'status', connection: name, status });
  }

  /** Notes that its tools are being listed. It may give a stream to wait for: of a look for a sign-in, or of a new try to list them. */
  use(): Observable<never> | undefined {
    const { connection } = this;
    const { state, error } = connection.snapshot;
    if (state === 'idle' && error) this.#triesUntil = now() + this.home.startupWaitMs;
    this.list();
    connection.snapshot.lease?.noteUse('tools');
    return connection.lookForSignIn() ?? this.#newTry();
  }

  /** Sees to it that the tools become known: from the cache if it has them, or else from the server. */
  list(): void {
    const { connection } = this;
    if (connection.snapshot.isListed || this.#cacheState === 'reading') return;
    if (!this.#cache || this.#cacheState === 'read') return connection.wake();
    const { setup } = this;
    const afterwards = () => {
      this.#cacheState = 'read';
      if (!found || setup !== this.setup) connection.wake();
    };
    let found = false;
    this.#cacheState = 'reading';
    this.#cache
      .read(setup)
      .pipe(finalize(afterwards))
      .subscribe(({ initializeResult, tools }) => {
        found = setup === this.setup;
        if (found) connection.restore(initializeResult, tools);
      });
    if (this.home.isEager) connection.wake();
  }

  invoke(
    definition: Tool,
    args: object | undefined,
    options: CallOptions = {},
  ): Observable<CallEvent> {
    return this.#tokens.use(options.meta?.progressToken, (token) =>
      callServer(new ServerCall(this.connection, definition, args, options, token)),
    );
  }

  /** Takes the entry's latest setup. Only a changed one reconnects. */
  configure(setup: ClientSetup): void {
    if (setup === this.setup) return;
    this.setup = setup;
    this.#handlers.life.unsubscribe();
    this.#handlers = this.#attach(setup);
    this.connection.configure(setup);
  }

  /** Drops the cached tools, which may be another account's. Emits when that is done. */
  dropCache(): Observable<unknown> {
    this.#cacheState = 'read';
    return this.#cache?.drop() ?? of(undefined);
  }

  hear(event: McpEvent): void {
    this.#handlers.hear(event);
  }

  close(why: McpClientError): void {
    this.#handlers.life.unsubscribe();
    this.connection.close(why);
  }

  /** For a server that was down when it went to sleep: completes when it has been tried again, or has had its time. */
  #newTry(): Observable<never> | undefined {
    if (this.#triesUntil === undefined) return undefined;
    const { snapshot, snapshot$ } = this.connection;
    const leftMs = this.#triesUntil - now();
    if (leftMs <= 0 || !isStarting(snapshot)) return (this.#triesUntil = undefined);
    return snapshot$.pipe(takeWhile(isStarting), ignoreElements(), takeUntil(after(leftMs)));
  }

  /** Sets a setup's notification handlers to work, and a fake's scripts. */
  #attach({ handlers, fake }: ClientSetup): NotificationHandlers {
    const attached = attachHandlers(handlers, this);
    attached.life.add(fake?.scripts$.subscribe());
    return attached;
  }
}
