/**
 * Calls that live in a storage: they can wait days for a person, and finish in another process.
 *
 * @module rxmcp/durable
 */
export { askCaller } from './askCaller.js';
export { durableCalls } from './durableCalls.js';
export type {
  DurableAnswer,
  DurableCall,
  DurableCalls,
  DurableCallsOptions,
  DurableError,
  DurableQuestion,
  DurableState,
  RunOptions,
  SyncDurableCalls,
} from './types.js';
