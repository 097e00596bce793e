/**
 * Tools for the AI SDK.
 *
 * @module rxmcp/ai-sdk
 */
import type { CallToolResult } from '@modelcontextprotocol/client';
import { dynamicTool, jsonSchema, type JSONSchema7, type ToolSet } from 'ai';
import type { SyncToolSource, ToolSource } from '../index.js';
import { bridgeTools, forModel, type AdapterOptions } from './bridge.js';

export type { AdapterOptions } from './bridge.js';

/**
 * The present tools of a client or a view, for the AI SDK.
 *
 * @remarks
 * A tool's `output` is the whole `CallToolResult`; the model gets its text and images. A failure,
 * or a result with `isError`, is a `tool-error` part. A `context` function gets `experimental_context`.
 *
 * @example
 * ```ts
 * await generateText({ model, prompt, tools: await aiSdkTools(mcp), stopWhen: stepCountIs(10) });
 * ```
 */
export async function aiSdkTools<Run = unknown>(
  tools: ToolSource | SyncToolSource,
  options: AdapterOptions<Run> = {},
): Promise<ToolSet> {
  const bridged = await bridgeTools(tools, options);
  return Object.fromEntries(
    bridged.map(({ name, description, schema, call }) => [
      name,
      dynamicTool({
        description,
        inputSchema: jsonSchema(schema as JSONSchema7),
        execute: (args, run) => call(args, run.experimental_context, run.abortSignal),
        toModelOutput: ({ output }) => {
          const { text, images } = forModel(output as CallToolResult, options);
          if (images.length === 0) return { type: 'text', value: text };
          const parts = images.map(
            ({ data, mimeType }) => ({ type: 'image-data', data, mediaType: mimeType }) as const,
          );
          return { type: 'content', value: [{ type: 'text', text }, ...parts] };
        },
      }),
    ]),
  );
}
