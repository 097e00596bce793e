import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import { firstValueFrom, throwIfEmpty } from 'rxjs';
import { closedError } from '../model/errors.js';
import { isRecord } from '../data/values.js';
import { McpClientError, resultText } from '../index.js';
import type { McpTool, SyncToolSource, ToolContext, ToolSource } from '../index.js';
import { imagesIn, PORTABLE_IMAGE_TYPES, type ModelImage } from '../forModels/images.js';
import { modelView } from '../forModels/modelView.js';

/**
 * Settings for the calls that a framework makes.
 *
 * @typeParam Run - The framework's own context of one run.
 */
export interface AdapterOptions<Run = unknown> {
  /**
   * The context of each call, or a function that picks it from the framework's context of the run.
   * That is never passed on by itself, since it often holds what no server should see.
   */
  readonly context?: ToolContext | ((run: Run) => ToolContext | undefined);
  /** Replaces the connection's `requestTimeoutMs`. */
  readonly timeoutMs?: number;
  /** Cancels calls, as the framework's own signal does. */
  readonly signal?: AbortSignal;
  /**
   * Whether the model gets a result's images. Turn it off for a model that takes only text from
   * tools, as those behind Chat Completions do. The text names them either way.
   * @defaultValue true
   */
  readonly images?: boolean;
  /**
   * With `false`, names and schemas stay as they are, for a provider that needs no rewriting.
   * @defaultValue true
   */
  readonly portable?: boolean;
}

/** A tool in the terms that all frameworks share. */
export interface BridgedTool {
  readonly name: string;
  readonly description: string;
  /** A copy, since frameworks annotate the schemas that they are given. */
  readonly schema: Tool['inputSchema'];
  /** Rejects with `tool-error` for a result with `isError`, and with the signal's reason on abort. */
  readonly call: (args: unknown, run?: unknown, signal?: AbortSignal) => Promise<CallToolResult>;
}

function bridge<Run>(view: ToolSource, tool: McpTool, options: AdapterOptions<Run>): BridgedTool {
  const { name, definition } = tool;
  const connection = tool.connection.name;

  async function call(args: unknown, run?: unknown, runSignal?: AbortSignal) {
    if (!isRecord(args ?? {})) {
      const message = `The arguments of tool "${name}" must be a JSON object.`;
      throw new McpClientError('invalid-arguments', message, { connection });
    }
    const { context: given, timeoutMs } = options;
    const context = typeof given === 'function' ? given(run as Run) : given;
    const signals = [options.signal, runSignal].filter((signal) => signal !== undefined);
    const signal = signals.length > 1 ? AbortSignal.any(signals) : signals[0];
    // By name, so that a tool which policy has since removed cannot be called.
    const result$ = view.callTool(name, args ?? {}, { context, timeoutMs, signal });
    const result = await firstValueFrom(result$).catch((error: unknown) => {
      // Frameworks tell a cancelled run from a failed tool by the signal's own reason.
      signal?.throwIfAborted();
      throw error;
    });
    if (!result.isError) return result;
    const message = resultText(result) || `Tool "${name}" failed, and gave no reason.`;
    throw new McpClientError('tool-error', message, { connection, cause: result });
  }

  return {
    name,
    description: definition.description || definition.title || definition.name,
    schema: structuredClone(definition.inputSchema),
    call,
  };
}

/** The present catalog, as a model gets it. It waits for the first one. */
export async function bridgeTools<Run>(
  tools: ToolSource | SyncToolSource,
  options: AdapterOptions<Run>,
): Promise<BridgedTool[]> {
  const view = modelView(tools, options.portable ?? true).source;
  const catalog = await firstValueFrom(view.tools$.pipe(throwIfEmpty(closedError)));
  return catalog.map((tool) => bridge(view, tool, options));
}

// The frameworks' providers have GIF too, and the option `images` is there for those that do not.
const IMAGE_TYPES = [...PORTABLE_IMAGE_TYPES, 'image/gif'];

/** What a model gets of a result. */
export function forModel(
  result: CallToolResult,
  { images = true }: Pick<AdapterOptions, 'images'>,
): { text: string; images: ModelImage[] } {
  return { text: resultText(result), images: images ? imagesIn(result.content, IMAGE_TYPES) : [] };
}
