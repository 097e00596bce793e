import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import { catchError, concatMap, defer, distinctUntilChanged, EMPTY, filter } from 'rxjs';
import { firstValueFrom, map, of, throwIfEmpty, type Observable } from 'rxjs';
import { bigIntsAsText } from '../data/json.js';
import { isRecord, sameData } from '../data/values.js';
import { durableInsides, hasEnded, type DurableInsides } from '../durable/insides.js';
import type { DurableCall, DurableCalls, SyncDurableCalls } from '../durable/types.js';
import { durableTools, resultOf } from '../forModels/durableTools.js';
import { explainFailure } from '../forModels/failureText.js';
import { imagesIn, PORTABLE_IMAGE_TYPES, type ModelImage } from '../forModels/images.js';
import { modelView } from '../forModels/modelView.js';
import { McpClientError, resultText } from '../index.js';
import type { CallProgress, McpTool, SyncToolSource, ToolContext, ToolSource } from '../index.js';
import { closedError } from '../model/errors.js';
import type { OwnCallOptions } from '../model/ownCalls.js';
import { identityOf } from '../model/tool.js';
import { abortOn } from '../rx/abortOn.js';

/** What an adapter takes as its tools: a client or a view of either facade, or durable calls. */
export type AdapterTools = ToolSource | SyncToolSource | DurableCalls | SyncDurableCalls;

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
  /** Cancels calls, as the framework's own signal does. A durable call goes on, and is only no longer awaited. */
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

/** What a framework tells of one call, besides its context of the run and its signal. */
export interface FrameworkCall {
  /** The model's id for the call. A durable call has it as its id. */
  readonly id?: string;
  /** How many finished calls of the conversation have had that id. */
  readonly repeats?: number;
  /** Given where the framework can pause. It takes a durable call to its end; otherwise that is only awaited. */
  readonly askForAnswers?: (
    durable: DurableInsides,
    call$: Observable<DurableCall>,
    signalled: (call$: Observable<DurableCall>) => Observable<DurableCall>,
  ) => Promise<DurableCall>;
}

/** What a call emits for a framework. */
export type BridgedEvent =
  | { readonly type: 'progress'; readonly progress: NonNullable<DurableCall['progress']> }
  | { readonly type: 'waiting'; readonly call: DurableCall }
  | { readonly type: 'result'; readonly result: CallToolResult };

type CallParameters = [args: unknown, run?: unknown, signal?: AbortSignal, call?: FrameworkCall];

/** A tool in the terms that all frameworks share. */
export interface BridgedTool {
  readonly name: string;
  readonly description: string;
  /** A copy, since frameworks annotate the schemas that they are given. */
  readonly schema: Tool['inputSchema'];
  /** Fails with `tool-error` for a result with `isError`, and with the signal's reason on abort. No event has a `bigint`. */
  readonly stream: (...call: CallParameters) => Observable<BridgedEvent>;
  /** Awaits the result of {@link BridgedTool.stream}. */
  readonly call: (...call: CallParameters) => Promise<CallToolResult>;
}

type Start = (
  tool: McpTool,
  args: object,
  options: OwnCallOptions,
  call: FrameworkCall,
) => Observable<BridgedEvent>;

const progressEvent = ({ type, progressToken, ...progress }: CallProgress): BridgedEvent => ({
  type,
  progress,
});

function eventOf(call: DurableCall): Observable<BridgedEvent> {
  if (hasEnded(call)) return of({ type: 'result', result: resultOf(call) });
  if (call.state === 'waiting') return of({ type: 'waiting', call: bigIntsAsText(call) });
  return call.progress ? of({ type: 'progress', progress: call.progress }) : EMPTY;
}

/** The tools' lists, and how to start a call. */
function backendOf(tools: AdapterTools, portable: boolean) {
  const durable = durableInsides(tools);
  if (!durable) {
    const view = modelView(tools as ToolSource, portable).source;
    // By name, so that a tool which policy has since removed cannot be called.
    const start: Start = (tool, args, options) =>
      view
        .streamTool(tool.name, args, { ...options, meant: identityOf(tool) } as OwnCallOptions)
        .pipe(map((event) => (event.type === 'result' ? event : progressEvent(event))));
    return { tools$: view.tools$, start };
  }
  const model = durableTools(durable, portable);
  const start: Start = ({ name }, args, { signal, ...options }, call) => {
    const { id = crypto.randomUUID(), repeats, askForAnswers } = call;
    const call$ = model.run(name, args, { ...options, id: repeats ? `${id}#${repeats}` : id });
    const states$ = askForAnswers
      ? defer(() => askForAnswers(durable, call$, abortOn(signal)))
      : call$.pipe(abortOn(signal));
    return states$.pipe(concatMap(eventOf), distinctUntilChanged(sameData));
  };
  return { tools$: model.tools$, start };
}

function checked(given: CallToolResult, { name, connection }: McpTool): CallToolResult {
  const { structuredContent: value } = given;
  // Frameworks call `JSON.stringify` on a result.
  const result =
    value === undefined ? given : { ...given, structuredContent: bigIntsAsText(value) };
  if (!result.isError) return result;
  const message = resultText(result) || `Tool "${name}" failed, and gave no reason.`;
  throw new McpClientError('tool-error', message, {
    connection: connection.name,
    cause: result,
    ran: 'yes',
  });
}

/** Some frameworks tell the model only an error's message, so that has to say whether the tool ran. */
function explained(error: unknown): unknown {
  if (!(error instanceof McpClientError)) return error;
  const message = explainFailure(error);
  return message === error.message ? error : new McpClientError(error.code, message, error);
}

function bridge<Run>(start: Start, tool: McpTool, options: AdapterOptions<Run>): BridgedTool {
  const { name, definition } = tool;
  const stream: BridgedTool['stream'] = (args, run, runSignal, call = {}) => {
    const signals = [options.signal, runSignal].filter((signal) => signal !== undefined);
    const signal = signals.length > 1 ? AbortSignal.any(signals) : signals[0];
    return defer(() => {
      if (!isRecord(args ?? {})) {
        const message = `The arguments of tool "${name}" must be a JSON object.`;
        throw new McpClientError('invalid-arguments', message, {
          connection: tool.connection.name,
          ran: 'no',
        });
      }
      const { context: given, timeoutMs } = options;
      const context = typeof given === 'function' ? given(run as Run) : given;
      const toolCallId = call.id !== undefined && { toolCallId: call.id };
      return start(tool, args ?? {}, { context, timeoutMs, signal, ...toolCallId }, call);
    }).pipe(
      map((event) =>
        event.type === 'result' ? { ...event, result: checked(event.result, tool) } : event,
      ),
      catchError((error: unknown) => {
        // Frameworks tell a cancelled run from a failed tool by the signal's own reason.
        signal?.throwIfAborted();
        throw explained(error);
      }),
    );
  };
  return {
    name,
    description: definition.description || definition.title || definition.name,
    schema: structuredClone(definition.inputSchema),
    stream,
    call: (...call) => resultIn(stream(...call), name),
  };
}

/** Awaits a call's result. */
export function resultIn(events$: Observable<BridgedEvent>, name: string): Promise<CallToolResult> {
  const missing = () =>
    new McpClientError('protocol', `The call of "${name}" ended without a result.`);
  return firstValueFrom(
    events$.pipe(
      filter((event) => event.type === 'result'),
      map(({ result }) => result),
      throwIfEmpty(missing),
    ),
  );
}

/** The present catalog, as a model gets it. It waits for the first one. */
export async function bridgeTools<Run>(
  tools: AdapterTools,
  options: AdapterOptions<Run>,
): Promise<BridgedTool[]> {
  const { tools$, start } = backendOf(tools, options.portable ?? true);
  const catalog = await firstValueFrom(tools$.pipe(throwIfEmpty(closedError)));
  return catalog.map((tool) => bridge(start, tool, options));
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
