import type { Tool } from '@modelcontextprotocol/client';
import type { McpClientError } from '../core/errors.js';
import type { ConnectionState } from '../core/events.js';
import type { ConnectionInfo } from '../core/tool.js';
import type { Lease } from './lease.js';
import { reuse } from './liveList.js';

/** Something that happens to a connection. */
export type Step =
  | { readonly type: 'start' }
  | { readonly type: 'up'; readonly lease: Lease; readonly tools: readonly Tool[] }
  | {
      readonly type: 'down';
      readonly error: McpClientError;
      readonly attempt: number;
      readonly final: boolean;
    }
  | { readonly type: 'close'; readonly error: McpClientError };

/** A connection at one moment. */
export interface Snapshot {
  readonly state: ConnectionState;
  readonly attempt: number;
  readonly tools: readonly Tool[];
  /** Present while ready. */
  readonly lease?: Lease;
  /** Of the latest handshake. */
  readonly info?: ConnectionInfo;
  readonly error?: McpClientError;
  /** Whether the latest attempt to connect has failed. Losing a server that was ready is not yet that. */
  readonly unreachable: boolean;
}

const NO_TOOLS: readonly Tool[] = Object.freeze([]);

/** A connection that has not been used. */
export const IDLE: Snapshot = { state: 'idle', attempt: 0, tools: NO_TOOLS, unreachable: false };

/** The state machine of a connection. */
export function advance({ state, tools, info }: Snapshot, step: Step): Snapshot {
  const trying = state === 'ready' || state === 'reconnecting' ? 'reconnecting' : 'connecting';
  switch (step.type) {
    case 'start':
      return { ...IDLE, state: trying, tools, info };
    case 'up':
      return {
        ...IDLE,
        state: 'ready',
        tools: reuse('tools', tools, step.tools),
        lease: step.lease,
        info: step.lease.info,
      };
    case 'down': {
      const { attempt, error, final } = step;
      return final
        ? { state: 'failed', attempt, tools: NO_TOOLS, info, error, unreachable: true }
        : { state: trying, attempt, tools, info, error, unreachable: state !== 'ready' };
    }
    case 'close':
      return { state: 'closed', attempt: 0, tools, info, error: step.error, unreachable: true };
  }
}
