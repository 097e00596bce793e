import { concatMap, defer, map, take, throwIfEmpty } from 'rxjs';
import { unlisted } from '../call/unknownTool.js';
import { closedError, McpClientError } from '../model/errors.js';
import { memoize } from '../data/memoize.js';
import { parseArguments } from '../model/parseArguments.js';
import { resultText } from '../model/resultText.js';
import type { OwnCallOptions } from '../model/ownCalls.js';
import { identityOf, type McpTool, type ToolContext } from '../model/tool.js';
import { findByName } from '../data/byName.js';
import { isForModels } from '../model/visibility.js';
import type { ToolCaller } from './asyncApi.js';
import type { ToolCallback, ToolCallbackProvider } from './toolCallbackApi.js';

function argumentsIn(jsonText: string | null | undefined, { name, connection }: McpTool): object {
  const args = parseArguments(jsonText);
  if (args) return args;
  const message = `The arguments of "${name}" must be one valid JSON object.`;
  throw new McpClientError('invalid-arguments', message, {
    connection: connection.name,
    ran: 'no',
  });
}

/** Callbacks call by name, so one that is kept obeys the catalog of the moment. */
export function toolCallbackProvider(caller: ToolCaller): ToolCallbackProvider {
  const callForModel = (tool: McpTool, jsonText?: string | null, context?: ToolContext) =>
    defer(() => {
      const { name, connection } = tool;
      const args = argumentsIn(jsonText, tool);
      return caller.tools$.pipe(
        take(1),
        throwIfEmpty(closedError),
        concatMap((tools) => {
          if (!isForModels(findByName(tools, name) ?? tool)) throw unlisted(name, connection.name);
          const options: OwnCallOptions = { context, meant: identityOf(tool) };
          return caller.callTool(name, args, options);
        }),
      );
    });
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
        callForModel(tool, jsonText, context).pipe(
          map((result) => {
            const text = resultText(result);
            if (!result.isError) return text;
            throw new McpClientError('tool-error', text || `The tool "${name}" failed.`, {
              connection: connection.name,
              ran: 'yes',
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
        map((tools) => tools.filter(isForModels).map(toCallback)),
      ),
  };
}
