import type { Tool } from '@modelcontextprotocol/client';
import type { McpClientError } from '../model/errors.js';
import type { ConnectionState, ConnectionStatus } from '../model/events.js';
import { Fault } from '../model/fault.js';
import type { ConnectionInfo } from '../model/tool.js';
import { reuse } from './fetchList.js';
import type { Lease } from './lease.js';

const MAX_WARNINGS = 20;

/** Something that happens to a connection. */
export type Transition =
  | { readonly type: 'start' | 'sleep' | 'forget' }
  | { readonly type: 'up'; readonly lease: Lease; readonly tools: readonly Tool[] }
  | {
      readonly type: 'restore';
      readonly info: ConnectionInfo;
      readonly tools: readonly Tool[];
      readonly signInId: string | undefined;
    }
  | {
      readonly type: 'down';
      readonly error: McpClientError;
      readonly attempt: number;
      readonly final: boolean;
    }
  | { readonly type: 'warn'; readonly message: string }
  | { readonly type: 'sign-in'; readonly authorizationUrl: string | undefined }
  | { readonly type: 'close'; readonly error: McpClientError };

/** A connection at one moment. */
export interface Snapshot {
  readonly state: ConnectionState;
  readonly attempt: number;
  /** How often it has begun to connect. */
  readonly starts: number;
  /** How often an attempt has failed, or a session has been lost. */
  readonly failures: number;
  /** How many different lists of tools it has had. */
  readonly listings: number;
  readonly tools: readonly Tool[];
  /** The sign-in of `oauth()` that `tools` were listed for. */
  readonly signInId?: string;
  /** Whether `tools` is what the server has said, in a session or in the cache. */
  readonly isListed: boolean;
  readonly warnings: readonly string[];
  /** Present while ready. */
  readonly lease?: Lease;
  /** Of the latest handshake. */
  readonly info?: ConnectionInfo;
  readonly error?: McpClientError;
  readonly authorizationUrl?: string;
  /** Whether the latest attempt to connect has failed. Losing a server that was ready is not yet that. */
  readonly unreachable: boolean;
}

const UNLISTED = { tools: Object.freeze([]), isListed: false };
const NO_SESSION = {
  attempt: 0,
  lease: undefined,
  error: undefined,
  authorizationUrl: undefined,
  unreachable: false,
};

/** A connection that has not been used. */
export const IDLE: Snapshot = {
  state: 'idle',
  starts: 0,
  failures: 0,
  listings: 0,
  warnings: Object.freeze([]),
  ...UNLISTED,
  ...NO_SESSION,
};

function listing(before: Snapshot, tools: readonly Tool[]) {
  const isNew = before.listings === 0 || tools !== before.tools;
  return { tools, isListed: true, listings: before.listings + Number(isNew) };
}

/** The state machine of a connection. */
export function advance(before: Snapshot, transition: Transition): Snapshot {
  const { state, tools, warnings } = before;
  const trying = state === 'ready' || state === 'reconnecting' ? 'reconnecting' : 'connecting';
  switch (transition.type) {
    case 'start':
      return { ...before, ...NO_SESSION, state: trying, starts: before.starts + 1 };
    case 'up': {
      const { lease } = transition;
      const listed = listing(before, reuse('tools', tools, transition.tools));
      const {
        info,
        session: { signInId },
      } = lease;
      const session = lease === before.lease ? {} : { ...NO_SESSION, lease };
      return { ...before, ...session, ...listed, info, signInId, state: 'ready' };
    }
    case 'restore': {
      const { info, signInId } = transition;
      return { ...before, ...listing(before, transition.tools), info, signInId };
    }
    case 'down': {
      const { attempt, error, final } = transition;
      const { authorizationUrl } = Fault.traitsOf(error);
      const failures = before.failures + 1;
      const down = { ...before, ...NO_SESSION, failures, attempt, error, authorizationUrl };
      return final
        ? { ...down, ...UNLISTED, state: 'failed', unreachable: true }
        : { ...down, state: trying, unreachable: state !== 'ready' };
    }
    case 'sleep':
      // The error says why it has no tools.
      return {
        ...before,
        ...NO_SESSION,
        state: 'idle',
        error: before.isListed ? undefined : before.error,
      };
    case 'forget':
      return { ...before, ...UNLISTED };
    case 'warn':
      if (warnings.includes(transition.message)) return before;
      return { ...before, warnings: [...warnings, transition.message].slice(-MAX_WARNINGS) };
    case 'sign-in':
      return { ...before, authorizationUrl: transition.authorizationUrl };
    case 'close':
      return {
        ...before,
        ...NO_SESSION,
        state: 'closed',
        error: transition.error,
        unreachable: true,
      };
  }
}

/** What users see of a snapshot. */
export function statusOf(snapshot: Snapshot): ConnectionStatus {
  const { state, attempt, warnings, error, authorizationUrl } = snapshot;
  return {
    state,
    attempt,
    warnings,
    ...(error && state !== 'closed' && { error: { code: error.code, message: error.message } }),
    ...(authorizationUrl !== undefined && { authorizationUrl }),
  };
}

/** Whether the connection's tools are known and nothing speaks against calling them: it is ready, asleep or waking. */
export function isUp({ state, isListed, unreachable }: Snapshot): boolean {
  return isListed && !unreachable && state !== 'reconnecting';
}

/** Whether the connection is on its first attempt, or about to be, so that more tools may appear. */
export function isStarting({ state, attempt, isListed }: Snapshot): boolean {
  return state === 'idle' ? !isListed : state === 'connecting' && attempt === 0;
}
