import {
  concatMap,
  concatWith,
  defer,
  filter,
  fromEvent,
  ignoreElements,
  lastValueFrom,
  merge,
  NEVER,
  of,
  take,
  takeUntil,
  throwError,
  type Observable,
} from 'rxjs';
import { McpClientError, portableNames, portableSchemas, type ToolSource } from '../index.js';
import { opening } from './opening.js';
import { rounds, type Chat } from './rounds.js';
import { TOOL_CALLING } from './toolCalling.js';
import type { ChatClient, ChatClientOptions, ChatOptions } from './types.js';

type Tools = Pick<ToolSource, 'tools$' | 'streamTool' | 'status$'>;

const NO_TOOLS: Tools = {
  tools$: of([]),
  status$: NEVER,
  streamTool: (name) =>
    throwError(() => new McpClientError('unknown-tool', `There is no tool "${name}".`)),
};

const misconfigured = (message: string) => new McpClientError('config', message);

function checkRounds(maxRounds: number): number {
  if (Number.isInteger(maxRounds) && maxRounds >= 0) return maxRounds;
  throw misconfigured(`maxRounds must be a whole number, 0 or more, not ${maxRounds}.`);
}

function portableView(tools: ChatClientOptions['tools']): Tools {
  if (tools === undefined) return NO_TOOLS;
  if (typeof tools?.view !== 'function') throw misconfigured('tools must be a client or a view.');
  const source = 'async' in tools ? tools.async : tools;
  return source.view(portableNames(), portableSchemas());
}

/** Fails when the signal aborts. */
function aborted(signal: AbortSignal | undefined): Observable<never> {
  if (!signal) return NEVER;
  // Listening on a signal of our own keeps Node from warning when many chats share the caller's.
  const abort$: Observable<unknown> = signal.aborted
    ? of(null)
    : fromEvent(AbortSignal.any([signal]), 'abort');
  const error = () =>
    new McpClientError('aborted', 'The chat was aborted by its signal.', { cause: signal.reason });
  return abort$.pipe(take(1), ignoreElements(), concatWith(throwError(error)));
}

/**
 * Fails when the client closes, so that the model is not left to try tools that are gone. Until then
 * it keeps the view subscribed, or the view's operators would start over for each round and call.
 */
function closed({ status$, tools$ }: Tools): Observable<never> {
  const error = () => new McpClientError('closed', "The chat's MCP client is closed.");
  return merge(status$, tools$).pipe(ignoreElements(), concatWith(throwError(error)));
}

/**
 * Puts a catalog's tools in a model's hands.
 *
 * @remarks
 * The catalog is read afresh each round, and a round's calls run side by side. Whatever goes wrong
 * with a call goes back to the model as text. A failure of the model has the code `model`.
 *
 * @example
 * ```ts
 * const chat = createChatClient({ model: openAiModel(openai, { model: 'qwen3:0.6b' }), tools: mcp });
 * const { text } = await chat.call('Will it rain in Qingdao?', { context: { userId: 42 } });
 * ```
 */
export function createChatClient(settings: ChatClientOptions): ChatClient {
  const { model, toolCalling = 'auto', toolImages = true } = settings;
  if (typeof model?.stream !== 'function') {
    throw misconfigured('model must be a ChatModel. Make one with openAiModel or aiSdkModel.');
  }
  if (!Object.hasOwn(TOOL_CALLING, toolCalling)) {
    throw misconfigured(`toolCalling must be auto, native or prompt, not "${toolCalling}".`);
  }
  const defaultRounds = checkRounds(settings.maxRounds ?? 10);
  const ask = TOOL_CALLING[toolCalling](model);
  const tools = portableView(settings.tools);

  function converse(prompt: string, options: ChatOptions) {
    const chat: Chat = {
      ask,
      tools$: tools.tools$,
      invoke: (name, args) => tools.streamTool(name, args, { context: options.context }),
      system: options.system ?? settings.system,
      maxRounds: checkRounds(options.maxRounds ?? defaultRounds),
      toolImages,
    };
    return opening(prompt, options).pipe(concatMap((history) => rounds(chat, history)));
  }

  const stream: ChatClient['stream'] = (prompt, options = {}) =>
    defer(() => converse(prompt, options)).pipe(
      takeUntil(defer(() => merge(aborted(options.signal), closed(tools)))),
    );

  return {
    stream,
    call: (prompt, options) =>
      lastValueFrom(stream(prompt, options).pipe(filter((event) => event.type === 'answer'))),
  };
}
