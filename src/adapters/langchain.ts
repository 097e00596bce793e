/**
 * Tools for LangChain.
 *
 * @module rxmcp/langchain
 */
import { ToolMessage } from '@langchain/core/messages';
import { DynamicStructuredTool, type ToolRunnableConfig } from '@langchain/core/tools';
import { isRecord } from '../data/values.js';
import { McpClientError } from '../index.js';
import { failureText } from '../forModels/failureText.js';
import { dataUrl } from '../forModels/images.js';
import { bridgeTools, forModel } from './bridge.js';
import type { AdapterOptions, BridgedTool } from './bridge.js';
import { stringifyTyped } from '../data/json.js';
import type { AdapterTools } from './bridge.js';
import { ensureConfig } from '@langchain/core/runnables';
import { graphSignalIn, inTurn, interruptForQuestions, nodeOf, type Turn } from './langGraph.js';

export type { AdapterOptions, AdapterTools } from './bridge.js';

/** The arguments of a search's `call_tool`, with an object as the JSON text that its schema asks for. */
function asJsonText(input: unknown): unknown {
  if (!isRecord(input) || !isRecord(input.arguments)) return input;
  return { ...input, arguments: stringifyTyped(input.arguments) };
}

/** The key under which a call's config has its place among the calls of a LangGraph node. */
const TURN = '__rxmcp_turn';

class McpLangChainTool extends DynamicStructuredTool {
  /** Calls take their places here, before anything is awaited, and so in the order of the model's calls. */
  override invoke(...[input, config]: Parameters<DynamicStructuredTool['invoke']>) {
    const node = nodeOf(ensureConfig(config));
    if (!node) return super.invoke(input, config) as Promise<never>;
    return inTurn(node, (turn) => {
      const { configurable } = ensureConfig(config);
      const placed = { ...config, configurable: { ...configurable, [TURN]: turn } };
      return super.invoke(input, placed) as Promise<never>;
    });
  }
}

/** `call_tool` takes an object as well as text, but LangChain checks the schema before it is called. */
class CallTool extends McpLangChainTool {
  override call(...[input, ...rest]: Parameters<DynamicStructuredTool['call']>) {
    return super.call(asJsonText(input), ...rest) as Promise<never>;
  }
}

function takesJsonText({ name, schema }: BridgedTool): boolean {
  const property = schema.properties?.arguments;
  return name === 'call_tool' && isRecord(property) && property.type === 'string';
}

async function answer(
  { name, call }: BridgedTool,
  args: unknown,
  config: ToolRunnableConfig<Record<string, unknown>, unknown>,
  options: Pick<AdapterOptions, 'images'>,
): Promise<[content: unknown, artifact: unknown]> {
  try {
    const turn = config.configurable?.[TURN] as Turn | undefined;
    const result = await call(args, config.context, config.signal, {
      id: config.toolCall?.id,
      askForAnswers:
        turn &&
        ((durable, call$, signalled) => interruptForQuestions(durable, call$, turn, signalled)),
    });
    const { text, images } = forModel(result, options);
    const parts = images.map((image) => ({
      type: 'image_url',
      image_url: { url: dataUrl(image) },
    }));
    return [parts.length > 0 ? [{ type: 'text', text }, ...parts] : text, result];
  } catch (error) {
    const signal = graphSignalIn(error);
    if (signal) throw signal as Error;
    const id = config.toolCall?.id;
    if (!id || config.signal?.aborted) throw error;
    // Not thrown: an agent with `wrapToolCall` middleware ends its run at a tool that throws.
    const failed = error instanceof McpClientError && error.code === 'tool-error';
    const artifact = failed ? error.cause : undefined;
    const content = failureText(error);
    const message = new ToolMessage({ status: 'error', name, tool_call_id: id, content, artifact });
    return [message, artifact];
  }
}

/**
 * The present tools of a client, a view or durable calls, for LangChain and LangGraph.
 *
 * @remarks
 * A `ToolMessage` holds the result's text and images as `content`, and the whole `CallToolResult` as
 * `artifact`. A failure, or a result with `isError`, is one with the status `error`; a tool invoked
 * with bare arguments throws instead. A `context` function gets the run's `context`. Under
 * LangGraph, each question of a durable call is an `interrupt()` with `{ call, question }`.
 *
 * @example
 * ```ts
 * const agent = createAgent({ model, tools: await langChainTools(mcp) });
 * ```
 */
export async function langChainTools<Run = unknown>(
  tools: AdapterTools,
  options: AdapterOptions<Run> = {},
): Promise<DynamicStructuredTool[]> {
  const bridged = await bridgeTools(tools, options);
  return bridged.map(
    (tool) =>
      new (takesJsonText(tool) ? CallTool : McpLangChainTool)({
        name: tool.name,
        description: tool.description,
        schema: tool.schema,
        responseFormat: 'content_and_artifact',
        verboseParsingErrors: true,
        func: (args, _manager, config) => answer(tool, args, config ?? {}, options),
      }),
  );
}
