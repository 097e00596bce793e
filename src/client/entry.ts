import type { ReadResourceResult, Tool } from '@modelcontextprotocol/client';
import { defer, type Observable } from 'rxjs';
import { callServer } from '../call/pipeline.js';
import { ProgressTokens } from '../call/progressTokens.js';
import type { CatalogCache } from '../catalog/catalogCache.js';
import { Connection, type ConnectionOwner } from '../connection/connection.js';
import { IDLE, statusOf, type Snapshot } from '../connection/snapshot.js';
import { memoizeItems } from '../data/memoize.js';
import { sameData } from '../data/values.js';
import { Lists } from '../features/lists.js';
import { resourceWatches } from '../features/resourceWatches.js';
import type { McpClientError } from '../model/errors.js';
import type { ConnectionStatus, McpEvent } from '../model/events.js';
import type { CallEvent, ConnectionInfo, InvokeOptions, McpTool } from '../model/tool.js';
import { isolated } from '../rx/changeQueue.js';
import { attachHandlers, type NotificationHandlers } from './notificationHandlers.js';
import { ToolFinder, type FindingPolicy } from './toolFinder.js';
import type { ClientSetup } from './toSetup.js';

/** What an entry needs of its client. */
export interface EntryOwner extends ConnectionOwner, FindingPolicy {
  readonly cacheFor: ((connection: Connection) => CatalogCache) | undefined;
  /** Gives the entry that has this name now, so that a tool outlives the removal and return of its entry. Throws if none has. */
  named(name: string): Entry;
}

const NO_TOOLS: readonly McpTool[] = [];

// A function of its own, so that a tool which outlives its entry does not keep it.
function toolsFor(info: ConnectionInfo, owner: EntryOwner) {
  return memoizeItems((definition: Tool): McpTool => ({
    name: definition.name,
    definition,
    connection: info,
    invoke: (args, options) => defer(() => owner.named(info.name).call(definition, args, options)),
  }));
}

/** One entry of a client's `connections`: its connection, with the tools and the status that follow from it. */
export class Entry {
  readonly connection: Connection;
  readonly finder: ToolFinder;
  /** Its tools, before any policy. */
  tools = NO_TOOLS;
  status: ConnectionStatus = statusOf(IDLE);
  /** Whether it has been listed or has failed, at least once. */
  hasSettled = false;
  readonly #tokens = new ProgressTokens();
  readonly #cache: CatalogCache | undefined;
  #lists: Lists | undefined;
  #watch: ((uri: string) => Observable<ReadResourceResult>) | undefined;
  #handlers: NotificationHandlers;
  #seen = IDLE;
  #toolsOf: ((definitions: readonly Tool[]) => readonly McpTool[]) | undefined;

  constructor(
    name: string,
    public setup: ClientSetup,
    private readonly owner: EntryOwner,
  ) {
    this.connection = new Connection(name, setup, owner);
    this.#cache = owner.cacheFor?.(this.connection);
    this.finder = new ToolFinder(this.connection, this.#cache, owner);
    this.#handlers = attachHandlers(setup, this);
    owner.emit({ type: 'status', connection: name, status: this.status });
  }

  get lists(): Lists {
    return (this.#lists ??= new Lists(this.connection));
  }

  watchResource(uri: string): Observable<ReadResourceResult> {
    return (this.#watch ??= resourceWatches(this.connection))(uri);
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
    if (info !== before.info) this.#toolsOf = toolsFor(info, this.owner);
    this.tools = this.#toolsOf?.(tools) ?? NO_TOOLS;
    return true;
  }

  /** Emits a `status` event, if the status has changed. */
  reportStatus(): void {
    const { snapshot, name } = this.connection;
    const status = statusOf(snapshot);
    if (sameData(status, this.status)) return;
    this.status = status;
    this.owner.emit({ type: 'status', connection: name, status });
  }

  call(definition: Tool, args?: object, options: InvokeOptions = {}): Observable<CallEvent> {
    return this.#tokens.withToken(options.meta?.progressToken, (token) =>
      callServer(this.connection, definition, args, options, token),
    );
  }

  /** Takes the entry's latest setup. Only a changed one reconnects. */
  configure(setup: ClientSetup): void {
    if (setup === this.setup) return;
    this.setup = setup;
    isolated(() => this.#handlers.life.unsubscribe());
    this.#handlers = attachHandlers(setup, this);
    this.connection.configure(setup);
  }

  /** Passes one of the client's events about this connection to its handlers. */
  notifyHandlers(event: McpEvent): void {
    this.#handlers.notify(event);
  }

  close(why: McpClientError): void {
    isolated(() => this.#handlers.life.unsubscribe());
    this.connection.close(why);
  }
}
