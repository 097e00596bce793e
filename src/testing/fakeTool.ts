import { map } from 'rxjs';
import { abortOn } from '../rx/abortOn.js';
import type { ConnectionInfo, McpTool } from '../model/tool.js';
import type { FakeToolSpec } from './fakeOptions.js';
import { runScript, type FakeCall, type ToolScript } from './toolScript.js';
import { McpClientError } from '../model/errors.js';

/** How a {@link fakeTool} is described and what it does. */
export interface FakeToolOptions extends Omit<FakeToolSpec, 'task'> {
  /**
   * The name of the tool's connection.
   * @defaultValue 'fake'
   */
  readonly connection?: string;
}

/** A tool that records its calls. */
export interface FakeTool extends McpTool {
  readonly calls: readonly FakeCall[];
}

function fakeInfo(name: string): ConnectionInfo {
  return {
    name,
    clientInfo: { name: 'rxmcp', version: '1.0.0', title: name },
    clientCapabilities: {},
    initializeResult: {
      protocolVersion: '2025-11-25',
      capabilities: { tools: {} },
      serverInfo: { name, version: '1.0.0' },
    },
  };
}

/**
 * A tool with no client behind it, for testing an operator alone.
 *
 * @example
 * ```ts
 * const search = fakeTool('search', { connection: 'web', run: () => cold('--(r|)', { r: result }) });
 * of([search]).pipe(myOperator());
 * ```
 */
export function fakeTool(name: string, options: FakeToolOptions | ToolScript = {}): FakeTool {
  const {
    connection = 'fake',
    run,
    ...rest
  } = typeof options === 'function' ? { run: options } : options;
  const calls: FakeCall[] = [];
  return {
    name,
    definition: { name, inputSchema: { type: 'object' }, ...rest },
    connection: fakeInfo(connection),
    calls,
    invoke: (args = {}, { meta = {}, signal } = {}) =>
      runScript(run, { tool: name, args, meta }, calls).pipe(
        map((event) => {
          if (event.type !== 'input') return event;
          throw new McpClientError('config', 'Only a tool of a fakeServer can ask for input.');
        }),
        abortOn(signal, connection),
      ),
  };
}
