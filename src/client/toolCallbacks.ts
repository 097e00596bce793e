import type { Tool } from '@modelcontextprotocol/client';
import { defer, map, take, throwIfEmpty, type Observable } from 'rxjs';
import { closedError, McpClientError, messageOf } from '../core/errors.js';
import { resultText } from '../core/resultText.js';
import type { McpTool, ToolContext } from '../core/tool.js';
import { memoize } from '../core/memoize.js';
import { isRecord } from '../core/values.js';
import type { ToolCaller } from './asyncApi.js';

/** A tool as a model is told of it. */
export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema that always has `type: 'object'` and `properties`. */
  readonly inputSchema: Tool['inputSchema'];
}

/** A tool for a model: JSON text in, text out. */
export interface ToolCallback {
  readonly definition: ToolDefinition;
  /** Blank input is `{}`. A result with `isError` is a `tool-error` whose message is the tool's text. */
  call(jsonText?: string | null, context?: ToolContext): Observable<string>;
}

/** Gives a catalog's tools as callbacks. */
export interface ToolCallbackProvider {
  /** Emits the callbacks of the present catalog, and completes. */
  getToolCallbacks(): Observable<readonly ToolCallback[]>;
}

/** A {@link ToolCallback} that is called for a promise. */
export interface SyncToolCallback {
  readonly definition: ToolDefinition;
  /** See {@link ToolCallback.call}. */
  call(jsonText?: string | null, context?: ToolContext): Promise<string>;
}

/** A {@link ToolCallbackProvider}, as promises. */
export interface SyncToolCallbackProvider {
  /** The callbacks of the present catalog. */
  getToolCallbacks(): Promise<readonly SyncToolCallback[]>;
}

function parseArguments(
  jsonText: string | null | undefined,
  { name, connection }: McpTool,
): object {
  const invalid = (why: string) =>
    new McpClientError(
      'invalid-arguments',
      `The arguments of "${name}" must be a JSON object: ${why}`,
      { connection: connection.name },
    );
  let args: unknown;
  try {
    args = JSON.parse(jsonText?.trim() || '{}') ?? {};
  } catch (error) {
    throw invalid(messageOf(error));
  }
  if (!isRecord(args)) throw invalid('they are another kind of value.');
  return args;
}

/** Callbacks call by name, so one that is kept obeys the catalog of the moment. */
export function toolCallbackProvider(caller: ToolCaller): ToolCallbackProvider {
  const toCallback = memoize((tool: McpTool): ToolCallback => {
    const {
      name,
      definition: { description, title, inputSchema },
      connection,
    } = tool;
    return {
      definition: {
        name,
        description: description ?? title ?? '',
        inputSchema: { ...inputSchema, type: 'object', properties: inputSchema.properties ?? {} },
      },
      call: (jsonText, context) =>
        defer(() => caller.callTool(name, parseArguments(jsonText, tool), { context })).pipe(
          map((result) => {
            const text = resultText(result);
            if (!result.isError) return text;
            throw new McpClientError('tool-error', text || `The tool "${name}" failed.`, {
              connection: connection.name,
            });
          }),
        ),
    };
  });
  return {
    getToolCallbacks: () =>
      caller.tools$.pipe(
        take(1),
        throwIfEmpty(closedError),
        map((tools) => tools.map(toCallback)),
      ),
  };
}
