import type { LoggingLevel, Tool } from '@modelcontextprotocol/client';
import type { McpErrorCode, Ran } from './errors.js';
import type { CallProgress, ToolContext } from './tool.js';

/** Where a connection stands. Only a server that was ready is `reconnecting`; one that is unstarted or asleep is `idle`. */
export type ConnectionState =
  'idle' | 'connecting' | 'ready' | 'reconnecting' | 'failed' | 'closed';

/** One connection's entry in `status$`. */
export interface ConnectionStatus {
  readonly state: ConnectionState;
  /** Failures in a row; 0 while ready. */
  readonly attempt: number;
  /** The latest 20 distinct warnings, oldest first. */
  readonly warnings: readonly string[];
  /** The latest failure, until the connection is ready again. */
  readonly error?: { readonly code: McpErrorCode; readonly message: string };
  /** Where to send the user, while an `oauth()` provider needs a sign-in. */
  readonly authorizationUrl?: string;
}

/** Each connection's status by name, in config order. */
export type ClientStatus = Readonly<Record<string, ConnectionStatus>>;

/**
 * How a call has ended. `tool-error` is a result with `isError`, and `cancelled` an unsubscribe or an
 * abort. `paused` is a durable call that has left this process, to go on later.
 */
export type CallOutcome = 'result' | 'tool-error' | 'error' | 'cancelled' | 'paused';

// Events are type aliases, since an interface is no Redux `UnknownAction`.

/** A log message from a server. */
export type LogEvent = {
  readonly type: 'log';
  readonly connection: string;
  readonly level: LoggingLevel;
  readonly logger?: string;
  readonly data: unknown;
};

/** Progress of the call that the `call-start` event with this `callId` announced. */
export type CallProgressEvent = Pick<CallProgress, keyof CallProgress> & {
  readonly connection: string;
  readonly callId: number;
  /** The tool's public name. */
  readonly tool: string;
};

/**
 * Something that happened, as plain JSON. More types may be added.
 *
 * @remarks
 * `connection` is `'*'` in a warning about the client as a whole.
 */
export type McpEvent =
  | LogEvent
  | CallProgressEvent
  | { readonly type: 'status'; readonly connection: string; readonly status: ConnectionStatus }
  | { readonly type: 'connection-removed'; readonly connection: string }
  | {
      /** This connection's part of the client's `tools$` changed. */
      readonly type: 'tools';
      readonly connection: string;
      readonly tools: readonly { readonly name: string; readonly definition: Tool }[];
    }
  | {
      readonly type: 'call-start';
      readonly connection: string;
      readonly callId: number;
      readonly tool: string;
    }
  | {
      readonly type: 'call-end';
      readonly connection: string;
      readonly callId: number;
      readonly tool: string;
      readonly outcome: CallOutcome;
      /** Set for the outcome `error`, when the error is a {@link McpClientError}. */
      readonly code?: McpErrorCode;
    }
  | { readonly type: 'stderr'; readonly connection: string; readonly text: string }
  | { readonly type: 'warning'; readonly connection: string; readonly message: string };

/** One call that has ended, for an audit log. Unlike an event, it holds the caller's data. */
export interface EndedCall {
  /** The id in the call's events. */
  readonly callId: number;
  /** The model's id for the call, if it was made for one. */
  readonly toolCallId?: string;
  /** The tool's name in the catalog that the call came through. */
  readonly tool: string;
  /** Absent if no tool had that name. */
  readonly connection?: string;
  /** As the caller gave them. */
  readonly args: object;
  /** The context after the call's interceptors, less its `exchange`. */
  readonly context: ToolContext | undefined;
  readonly outcome: CallOutcome;
  /** Set for the outcome `error`, when the error is a {@link McpClientError}. */
  readonly code?: McpErrorCode;
  /** The error's message, if the call has failed with one. */
  readonly message?: string;
  /** Whether the tool has run. Set for each outcome but `result`. */
  readonly ran?: Ran;
  /** In milliseconds since 1970. */
  readonly startedAt: number;
  readonly durationMs: number;
}

/** The `connection` of a warning about the client as a whole. */
export const WHOLE_CLIENT = '*';
