import type { LoggingLevel, Tool } from '@modelcontextprotocol/client';
import type { McpErrorCode } from './errors.js';
import type { CallProgress } from './tool.js';

/** Where a connection stands. Only a server that was ready is `reconnecting`. */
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
}

/** Each connection's status by name, in config order. */
export type ClientStatus = Readonly<Record<string, ConnectionStatus>>;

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
      /** This connection's share of the client's `tools$` changed. */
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
      /** `tool-error` is a result with `isError`; `cancelled` is an unsubscribe or an abort. */
      readonly outcome: 'result' | 'tool-error' | 'error' | 'cancelled';
      /** Set for the outcome `error`, when the error is a {@link McpClientError}. */
      readonly code?: McpErrorCode;
    }
  | { readonly type: 'stderr'; readonly connection: string; readonly text: string }
  | { readonly type: 'warning'; readonly connection: string; readonly message: string };

/** The `connection` of a warning about the client as a whole. */
export const WHOLE_CLIENT = '*';
