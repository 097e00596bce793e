import type { Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import type { CallRecord } from '../model/callRecord.js';
import type { McpClientError } from '../model/errors.js';
import type { McpEvent } from '../model/events.js';
import type { CallOptions, McpTool } from '../model/tool.js';
import type { Tracker } from './tracker.js';

/** The connections behind a catalog. */
export interface Connections {
  readonly all: readonly Connection[];
  /** Emits after any of them has changed, and after the catalogs have followed. */
  readonly changes$: Observable<unknown>;
  /** Why a connection has no tools: it has failed, or has been removed. */
  whyAbsent(name: string): McpClientError | undefined;
}

/** The catalog that a call comes through. */
export interface CallOrigin {
  /** The latest list, once there is one. */
  readonly present: readonly McpTool[] | undefined;
  /** The lists, from the present one on. */
  readonly lists$: Observable<readonly McpTool[]>;
  /** The same for a new use of the catalog, which may start servers or look for a sign-in first. */
  readonly used$: Observable<readonly McpTool[]>;
  readonly connections: Connections;
  readonly tracker: Tracker;
  /** The connection of a tool that left this catalog when a sign-in became necessary. */
  awaitingSignIn(name: string): string | undefined;
  emit(event: McpEvent): void;
}

/** A call on its way from the caller to the policies. */
export interface Call {
  readonly origin: CallOrigin;
  readonly record: CallRecord;
  readonly args: object | undefined;
  readonly options: CallOptions;
  /** The name of its tool's connection, once the tool is found. */
  connection?: string;
}
