/**
 * Tools for the AI SDK.
 *
 * @module rxmcp/ai-sdk
 */
import type { CallToolResult } from '@modelcontextprotocol/client';
import { customProvider, dynamicTool, jsonSchema } from 'ai';
import type { FlexibleSchema, JSONSchema7, ModelMessage, Tool, ToolSet } from 'ai';
import { McpClientError } from '../index.js';
import { reasonOf } from '../forModels/failureText.js';
import type { ModelImage } from '../forModels/images.js';
import { bridgeTools, forModel, type AdapterOptions } from './bridge.js';
import type { AdapterTools, FrameworkCall } from './bridge.js';
import { outputsOf } from './aiSdkOutputs.js';

export type { AdapterOptions, AdapterTools } from './bridge.js';

/**
 * A tool from which `ai` 7 can infer the type of its entry in `toolsContext`.
 * @inline
 */
interface ToolWithContext<Run> {
  type: 'dynamic';
  description: string;
  inputSchema: FlexibleSchema<unknown>;
  contextSchema?: FlexibleSchema<Run>;
  needsApproval?: boolean;
  execute: (args: unknown, run: { context: Run }) => Promise<CallToolResult>;
}

/**
 * With `ai` 7 and a typed context, tools that take a `toolsContext`, which a plain `ToolSet` does not.
 * @inline
 */
type AiSdkTools<Run> = unknown extends Run
  ? ToolSet
  : 'contextSchema' extends keyof Tool
    ? Record<string, ToolWithContext<Run>>
    : ToolSet;

/** In strict mode, OpenAI's Responses API would make every optional argument required. */
const NOT_STRICT = { strict: false };

/** What `execute` is told of the run, in `ai` 6 and in `ai` 7. */
interface Execution {
  readonly toolCallId?: string;
  readonly messages?: readonly ModelMessage[];
  readonly abortSignal?: AbortSignal;
  readonly experimental_context?: unknown;
  readonly context?: unknown;
}

/** Some providers give the first call of each reply the same id. Such a call is a new one, and no replay. */
function frameworkCall({ toolCallId: id, messages = [] }: Execution): FrameworkCall {
  const earlier = messages
    .flatMap((message) => (message.role === 'tool' ? message.content : []))
    .filter((part) => part.type === 'tool-result' && part.toolCallId === id);
  return { id, repeats: earlier.length };
}

/** `ai` 6 knows only the older form of an image, and `ai` 7 logs a warning for each use of that form. */
function imagePart({ data, mimeType: mediaType }: ModelImage): object {
  const specification: string = customProvider({}).specificationVersion;
  return specification === 'v3'
    ? { type: 'image-data', data, mediaType }
    : { type: 'file', data: { type: 'data', data }, mediaType };
}

/** Says where the context belongs when a run gave none, as happens with the `runtimeContext` of `ai` 7. */
function explainMissing<Run>(context: AdapterOptions<Run>['context']): typeof context {
  if (typeof context !== 'function') return context;
  return (run) => {
    try {
      return context(run);
    } catch (cause) {
      if (run !== undefined) throw cause;
      const message = `The run gave this tool no context (${reasonOf(cause)}). Give it as toolsContext[toolName], or in ai 6 as experimental_context.`;
      throw new McpClientError('config', message, { cause });
    }
  };
}

/**
 * The present tools of a client, a view or durable calls, for the AI SDK 6 or 7.
 *
 * @remarks
 * A tool's `output` is the whole `CallToolResult`; the model gets its text and images. Before that, each
 * `preliminary` output has the call's `progress`, or the durable call that is `waiting`. A failure,
 * or a result with `isError`, is a `tool-error` part. A `context` function gets the tool's entry in
 * `toolsContext`, or in `ai` 6 the run's `experimental_context`.
 *
 * @example
 * ```ts
 * await generateText({ model, prompt, tools: await aiSdkTools(mcp), stopWhen: stepCountIs(10) });
 * ```
 */
export async function aiSdkTools<Run = unknown>(
  tools: AdapterTools,
  options: AdapterOptions<Run> = {},
): Promise<AiSdkTools<Run>> {
  const bridged = await bridgeTools(tools, {
    ...options,
    context: explainMissing(options.context),
  });
  const toolSet: ToolSet = Object.fromEntries(
    bridged.map(({ name, description, schema, stream }) => [
      name,
      Object.assign(
        dynamicTool({
          description,
          inputSchema: jsonSchema(schema as JSONSchema7),
          execute: (args, run: Execution) => {
            const context = run.context ?? run.experimental_context;
            return outputsOf(stream(args, context, run.abortSignal, frameworkCall(run)), name);
          },
          toModelOutput: ({ output }) => {
            const { text, images } = forModel(output as CallToolResult, options);
            if (images.length === 0) return { type: 'text', value: text };
            const parts = images.map(imagePart) as never[];
            return { type: 'content', value: [{ type: 'text', text }, ...parts] };
          },
        }),
        NOT_STRICT,
      ),
    ]),
  );
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- Only the types of `ai` 7 need it.
  return toolSet as AiSdkTools<Run>;
}
