/**
 * Tools for LlamaIndex.
 *
 * @module rxmcp/llamaindex
 */
import type { JSONValue } from '@llamaindex/core/global';
import type { BaseToolWithCall } from '@llamaindex/core/llms';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { resultText, type RequestOptions } from '../index.js';
import { bridgeTools, type AdapterOptions } from './bridge.js';
import type { AdapterTools } from './bridge.js';

/**
 * What a tool of {@link llamaIndexTools} returns, and so the `raw` of an `agentToolCallResultEvent`.
 *
 * @remarks
 * LlamaIndex gives a model the JSON of a tool's output, so this one's JSON is the result's text.
 */
export class LlamaIndexOutput {
  // Private, because LlamaIndex refuses an output with a `null` anywhere in its own properties.
  readonly #result: CallToolResult;

  constructor(result: CallToolResult) {
    this.#result = result;
  }

  /** The whole result, with its images and its structured value. */
  get result(): CallToolResult {
    return this.#result;
  }

  /** The result's text. */
  toString(): string {
    return resultText(this.#result);
  }

  /** The result's text. */
  toJSON(): string {
    return this.toString();
  }
}

/**
 * The present tools of a client, a view or durable calls, for LlamaIndex.
 *
 * @remarks
 * LlamaIndex hands a tool neither a context nor a signal, so give them here, for each run. It takes
 * only text from a tool to a model: images are named there, and are whole in {@link LlamaIndexOutput}.
 * A failure, or a result with `isError`, is a tool result with `isError`.
 *
 * @example
 * ```ts
 * await agent({ llm, tools: await llamaIndexTools(mcp, { context, signal }) }).run(prompt);
 * ```
 */
export async function llamaIndexTools(
  tools: AdapterTools,
  options: RequestOptions & Pick<AdapterOptions, 'portable'> = {},
): Promise<BaseToolWithCall[]> {
  const bridged = await bridgeTools(tools, options);
  return bridged.map(({ name, description, schema, call }) => ({
    metadata: { name, description, parameters: schema },
    call: async (args: unknown) => new LlamaIndexOutput(await call(args)) as unknown as JSONValue,
  }));
}
