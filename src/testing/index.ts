/**
 * Fakes for testing in virtual time.
 *
 * @module rxmcp/testing
 */
export { fakeTool, type FakeTool, type FakeToolOptions } from './fakeTool.js';
export {
  inputRequired,
  textResult,
  type FakeCall,
  type FakeCallEvent,
  type FakeInputRequired,
  type FakeRound,
  type ToolScript,
} from './toolScript.js';
export type { FakeServerOptions, FakeToolSpec, Scripted } from './fakeOptions.js';
export { fakeServer, type FakeServer } from './fakeServer.js';
export {
  scriptedModel,
  type ScriptedModel,
  type ScriptedPiece,
  type ScriptedReply,
} from './scriptedModel.js';
