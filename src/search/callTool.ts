import { catchError, defer, type MonoTypeOperatorFunction } from 'rxjs';
import { hasCode } from '../model/errors.js';
import { parseArguments } from '../model/parseArguments.js';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';
import { McpClientError, type ConnectionInfo, type McpTool, type ToolSource } from '../index.js';
import { CALL_TOOL, SEARCH_TOOLS } from './options.js';
import type { OwnCallOptions } from '../model/ownCalls.js';

const invalid = (problem: string) =>
  new McpClientError('invalid-arguments', `${CALL_TOOL} needs ${problem}.`, { ran: 'no' });

function readCall(call: { name?: unknown; arguments?: unknown }): [name: string, args: object] {
  const { name, arguments: given, ...others } = call;
  if (typeof name !== 'string' || name === '') {
    throw invalid(`a "name": that of a tool which ${SEARCH_TOOLS} gave`);
  }
  // Running the tool without them would lose what the model meant.
  const [stray] = Object.keys(others);
  if (stray !== undefined && given === undefined)
    throw invalid(`"${excerpt(stray)}" inside "arguments", not beside it`);
  const args = typeof given === 'string' ? parseArguments(given) : (given ?? {});
  if (!isRecord(args)) throw invalid('"arguments" that are one valid JSON object');
  return [name, args];
}

/** The model has the name from a search, so it is not in doubt. That it meant `call_tool` says nothing of the tool behind it. */
function forFoundTool({ meant, ...options }: OwnCallOptions = {}): OwnCallOptions {
  return { ...options, ambiguous: 'allow', ...(meant?.tool !== CALL_TOOL && { meant }) };
}

/** Tells a model how to go on, when it has guessed a name or called a found tool as if it were listed. */
export function adviseOnUnknownTool<T>(): MonoTypeOperatorFunction<T> {
  return catchError((error: unknown) => {
    if (!hasCode(error, 'unknown-tool')) throw error;
    const advice = `Find tools with ${SEARCH_TOOLS}, and run them with ${CALL_TOOL}.`;
    throw new McpClientError('unknown-tool', `${error.message} ${advice}`, error);
  });
}

/** The tool `call_tool`, over a catalog. It adds nothing to a call, so policies and events see only the real one. */
export function callToolOver(catalog: ToolSource, connection: ConnectionInfo): McpTool {
  return {
    name: CALL_TOOL,
    connection,
    definition: {
      name: CALL_TOOL,
      description: `Runs a tool that ${SEARCH_TOOLS} has found, and gives its result.`,
      inputSchema: {
        type: 'object',
        properties: {
          name: { type: 'string', description: `The tool's name, as ${SEARCH_TOOLS} gave it.` },
          // Text, since no schema for "any object" suits all providers: Gemini refuses
          // `additionalProperties` or a missing type, and llama.cpp writes only `{}` without them.
          arguments: {
            type: 'string',
            description:
              'A JSON object that fits the tool\'s inputSchema, as text, such as {"city":"Oslo"}.',
          },
        },
        required: ['name'],
      },
    },
    invoke: (args, options) =>
      defer(() => catalog.streamTool(...readCall(args ?? {}), forFoundTool(options))).pipe(
        adviseOnUnknownTool(),
      ),
  };
}
