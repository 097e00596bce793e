import type { Observable } from 'rxjs';
import type { Runtime } from '../client/runtime.js';
import type { Connection } from '../connection/connection.js';
import type { McpClientError } from '../model/errors.js';
import type { McpEvent } from '../model/events.js';
import type { McpTool } from '../model/tool.js';

/** The servers behind a catalog. */
export interface Servers {
  /** In config order, by the names that the catalog's tools know them by. */
  readonly connections: ReadonlyMap<string, Connection>;
  /** Emits after any of them has changed, and after the catalogs have followed. */
  readonly changes$: Observable<unknown>;
  /** The error of a connection that has been removed, or that has no tools because it has failed. */
  whyAbsent(name: string): McpClientError | undefined;
  /** While changes of them are waiting for their turn, gives a stream that completes once they are made. */
  afterChanges(): Observable<never> | undefined;
  /** Given for merged sources: the runtime of the client that has a connection. */
  readonly runtimeOf?: (name: string) => Runtime | undefined;
}

/** The catalog that a call comes through. */
export interface CallOrigin {
  /** The latest list, once there is one. */
  readonly present: readonly McpTool[] | undefined;
  /** The lists, from the present one on. */
  readonly lists$: Observable<readonly McpTool[]>;
  /** The same for a new use of the catalog, which may start servers or look for a sign-in first. */
  readonly used$: Observable<readonly McpTool[]>;
  readonly servers: Servers;
  readonly runtime: Runtime;
  /** Whether it is a view or merged sources, which may be one user's. */
  readonly isView: boolean;
  /** The connection of a tool that left this catalog when a sign-in became necessary. */
  awaitingSignIn(name: string): string | undefined;
  emit(event: McpEvent): void;
}

/** The tool that a caller asks for. */
export interface Wanted {
  readonly name: string;
  /** Set where only one connection's tools can be meant. */
  readonly connection?: string;
  /** Set for a call through a tool object. */
  readonly tool?: McpTool;
  /** Gives the tools under the names that the caller uses, where those are not the catalog's. */
  readonly renamed?: (tools: readonly McpTool[]) => ReadonlyMap<string, McpTool>;
}
