/**
 * Tools for the OpenAI Agents SDK.
 *
 * @module rxmcp/openai-agents
 */
import type { CallToolResult } from '@modelcontextprotocol/client';
import { tool, type Tool } from '@openai/agents';
import { failureText } from '../forModels/failureText.js';
import { dataUrl } from '../forModels/images.js';
import { bridgeTools, forModel } from './bridge.js';
import type { AdapterOptions, BridgedTool } from './bridge.js';
import type { AdapterTools } from './bridge.js';

export type { AdapterOptions, AdapterTools } from './bridge.js';

type Results = Map<string | undefined, CallToolResult>;

function functionTool<Run>(
  { name, description, schema, call }: BridgedTool,
  options: AdapterOptions<Run>,
): Tool<Run> {
  // `customDataExtractor` sees only what the model gets, so the result waits here, by run and call id.
  const results = new WeakMap<object, Results>();
  const resultsOf = (run: object) => {
    const ofRun = results.get(run) ?? (new Map() as Results);
    results.set(run, ofRun);
    return ofRun;
  };
  return tool({
    name,
    description,
    strict: false,
    // The SDK's type asks for `additionalProperties`, which not every provider takes.
    parameters: schema as {
      type: 'object';
      properties: never;
      required: [];
      additionalProperties: true;
    },
    execute: async (args, run, details) => {
      const result = await call(args, run?.context, details?.signal, {
        id: details?.toolCall?.callId,
      });
      if (run) resultsOf(run).set(details?.toolCall?.callId, result);
      const { text, images } = forModel(result, options);
      const parts = images.map((image) => ({ type: 'image', image: dataUrl(image) }));
      return parts.length > 0 ? [{ type: 'text', text }, ...parts] : text;
    },
    errorFunction: (_run, error) => failureText(error),
    customDataExtractor: ({ runContext, toolCall }) => {
      const result = resultsOf(runContext).get(toolCall.callId);
      resultsOf(runContext).delete(toolCall.callId);
      // The SDK ends the run at an `undefined` in this data.
      return result && (JSON.parse(JSON.stringify(result)) as CallToolResult);
    },
  });
}

/**
 * The present tools of a client, a view or durable calls, for the OpenAI Agents SDK.
 *
 * @remarks
 * The model gets a result's text and images, and the whole `CallToolResult` is the `customData` of
 * the run's output item. A failure, or a result with `isError`, reaches the model as text. A
 * `context` function gets the run's `context`.
 *
 * @example
 * ```ts
 * await run(new Agent({ name: 'Assistant', tools: await openAiAgentsTools(mcp) }), prompt);
 * ```
 */
export async function openAiAgentsTools<Run = unknown>(
  tools: AdapterTools,
  options: AdapterOptions<Run> = {},
): Promise<Tool<Run>[]> {
  const bridged = await bridgeTools(tools, options);
  return bridged.map((each) => functionTool(each, options));
}
