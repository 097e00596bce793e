// How far a call has come. It is plain JSON, so that a durable call can be stored and go on from there.

/** A 2026-07-28 server has asked for input before it goes on. */
export interface InputRound {
  readonly type: 'input';
  /** Counts from 1. */
  readonly round: number;
  /** The server's questions, by key. */
  readonly inputRequests: Readonly<Record<string, unknown>>;
  /** The server's own state, which goes back to it with the answers. */
  readonly requestState?: string;
  /** The answers by the same keys, once all have been given. */
  readonly inputResponses?: Readonly<Record<string, unknown>>;
}

/** How many rounds of input one request may have. */
export const MAX_ROUNDS = 10;

/** A server runs the call as a task. */
export interface TaskHandle {
  readonly type: 'task';
  readonly taskId: string;
  /** How often the server wants to be asked about it. */
  readonly pollMs?: number;
}

/** Where a call can go on from. */
export type Checkpoint = { readonly type: 'unsent' } | InputRound | TaskHandle;

/** How far a call has come. From `sent`, a request that is with its server, and from `answered` nobody can go on. */
export type Stage = Checkpoint | { readonly type: 'sent' | 'answered' };

/** Where each call begins. */
export const UNSENT: Checkpoint = { type: 'unsent' };

/** Whether a call can go on from a stage, also in another process. */
export function isCheckpoint(stage: Stage): stage is Checkpoint {
  return stage.type !== 'sent' && stage.type !== 'answered';
}
