/**
 * A client as state for a user interface.
 *
 * @module rxmcp/store
 */
export { createMcpStore, type McpStore } from './createMcpStore.js';
export {
  createQuestions,
  type ApprovalQuestion,
  type ElicitationQuestion,
  type Question,
  type QuestionBase,
  type Questions,
  type SamplingQuestion,
} from './createQuestions.js';
export type { ExternalStore } from './hold.js';
export { reducer } from './reducer.js';
export {
  initialState,
  type CallEntry,
  type LogEntry,
  type McpState,
  type ToolEntry,
} from './state.js';
