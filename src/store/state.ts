import type { LoggingLevel, Tool } from '@modelcontextprotocol/client';
import type { ClientStatus } from '../index.js';

/** A tool in the state. Call it by `name` on the client or the view. */
export interface ToolEntry {
  /** The tool's public name. */
  readonly name: string;
  readonly connection: string;
  /** As the server sent it. */
  readonly definition: Tool;
}

/** A call in flight, with its latest progress once the server has reported any. */
export interface CallEntry {
  readonly callId: number;
  readonly connection: string;
  /** The tool's public name. */
  readonly tool: string;
  readonly progress?: number;
  readonly total?: number;
  readonly message?: string;
}

/** A line for a log pane. */
export interface LogEntry {
  /** Counts up from 1, so it can be a list key. */
  readonly id: number;
  /** The event that it came from: a server's log message, its stderr, or a warning of rxmcp. */
  readonly type: 'log' | 'stderr' | 'warning';
  readonly connection: string;
  /** Stderr counts as `info`. */
  readonly level: LoggingLevel;
  readonly logger?: string;
  /** Any JSON for `log`, text otherwise. */
  readonly data: unknown;
}

/** A client as plain JSON. Whatever an event leaves unchanged keeps its identity. */
export interface McpState {
  /** By name, as in `status$`. */
  readonly connections: ClientStatus;
  readonly tools: readonly ToolEntry[];
  /** The calls in flight, oldest first. */
  readonly calls: readonly CallEntry[];
  /** The latest 200 entries, oldest first. */
  readonly logs: readonly LogEntry[];
}

/** The state before any event. It is frozen, because all stores share it. */
export const initialState: McpState = Object.freeze({
  connections: Object.freeze({}),
  tools: Object.freeze([]),
  calls: Object.freeze([]),
  logs: Object.freeze([]),
});
