export { fakeTool, type FakeTool, type FakeToolOptions } from './fakeTool.js';
export { textResult, type FakeCall, type FakeCallEvent, type ToolScript } from './toolScript.js';
