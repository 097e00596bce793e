import type { CallToolResult, ContentBlock, Tool } from '@modelcontextprotocol/client';
import { firstValueFrom, throwIfEmpty } from 'rxjs';
import { McpClientError, portableNames, portableSchemas, resultText } from '../index.js';
import type { McpTool, SyncToolSource, ToolContext, ToolSource } from '../index.js';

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

// One view for each source, so that a name in a conversation means the same tool at the next turn.
const views = new WeakMap<ToolSource, ToolSource>();

function portableView(tools: ToolSource | SyncToolSource): ToolSource {
  const source = 'async' in tools ? tools.async : tools;
  const view = views.get(source) ?? source.view(portableNames(), portableSchemas());
  views.set(source, view);
  return view;
}

function bridge<Run>(view: ToolSource, tool: McpTool, options: AdapterOptions<Run>): BridgedTool {
  const { name, definition } = tool;
  const connection = tool.connection.name;

  async function call(args: unknown, run?: unknown, runSignal?: AbortSignal) {
    if (typeof (args ?? {}) !== 'object' || Array.isArray(args)) {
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

/** The present catalog, with portable names and schemas. It waits for the first one. */
export async function bridgeTools<Run>(
  tools: ToolSource | SyncToolSource,
  options: AdapterOptions<Run>,
): Promise<BridgedTool[]> {
  const view = portableView(tools);
  const closed = () => new McpClientError('closed', 'The client is closed. Create a new one.');
  const catalog = await firstValueFrom(view.tools$.pipe(throwIfEmpty(closed)));
  return catalog.map((tool) => bridge(view, tool, options));
}

/** An image in base64. */
export interface ModelImage {
  readonly mimeType: string;
  readonly data: string;
}

/** One image of another type, such as SVG, makes a provider refuse the whole request. */
const VIEWABLE = /^image\/(png|jpeg|gif|webp)$/;

function imageIn(block: ContentBlock): ModelImage[] {
  if (block.type === 'image') return [block];
  if (block.type !== 'resource' || !('blob' in block.resource)) return [];
  return [{ mimeType: block.resource.mimeType ?? '', data: block.resource.blob }];
}

/** What a model gets of a result. */
export function forModel(
  result: CallToolResult,
  { images = true }: Pick<AdapterOptions, 'images'>,
): { text: string; images: ModelImage[] } {
  const found = images ? result.content.flatMap(imageIn) : [];
  return { text: resultText(result), images: found.filter((i) => VIEWABLE.test(i.mimeType)) };
}

/** An image as a `data:` URL. */
export function dataUrl({ mimeType, data }: ModelImage): string {
  return `data:${mimeType};base64,${data}`;
}

/** What a model is told of a failed call. */
export function failureText(error: unknown): string {
  return `Error: ${error instanceof Error ? error.message : String(error)}`;
}
