import { catchError, concatMap, concatWith, defer, filter, lastValueFrom, takeUntil } from 'rxjs';
import { concat, EMPTY, ignoreElements, of, take } from 'rxjs';
import { fromAnswer } from '../rx/answer.js';
import { tap, throwError, type MonoTypeOperatorFunction, type Observable } from 'rxjs';
import { abortOn } from '../rx/abortOn.js';
import { McpClientError } from '../index.js';
import { ChatError } from './chatError.js';
import { opening } from './opening.js';
import { goOnFrom, type Chat } from './rounds.js';
import { toolbox } from './toolbox.js';
import { TOOL_CALLING } from './toolCalling.js';
import type { ChatClient, ChatClientOptions, ChatEvent, ChatOptions } from './types.js';
import { ChatCalls } from './chatCalls.js';
import type { ChatMessage } from './model.js';

const misconfigured = (message: string) => new McpClientError('config', message);

function checkRounds(maxRounds: number): number {
  if (Number.isInteger(maxRounds) && maxRounds >= 0) return maxRounds;
  throw misconfigured(`maxRounds must be a whole number, 0 or more, not ${maxRounds}.`);
}

/** Fails when the client closes, so that the model is not left to try tools that are gone. */
function whileOpen<T>(open$: Observable<never>): MonoTypeOperatorFunction<T> {
  const error = () => new McpClientError('closed', "The chat's MCP client is closed.");
  return takeUntil(open$.pipe(concatWith(throwError(error))));
}

/**
 * Puts a catalog's tools in a model's hands.
 *
 * @remarks
 * The catalog is read afresh each round, and a round's calls run side by side. Whatever goes wrong
 * with a call goes back to the model as text. A failure of the model has the code `model`.
 * The error of a chat that fails on its way is a {@link ChatError}, with the messages so far.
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
  const tools = toolbox(settings);

  function converse(prompt: string, options: ChatOptions): Observable<ChatEvent> {
    let soFar = (): readonly ChatMessage[] => options.messages ?? [];
    let unreadable: unknown;
    const calls = new ChatCalls(tools, options.context);
    const chat: Chat = {
      ask,
      tools$: tools.tools$,
      isDurable: tools.isDurable ?? false,
      offer: calls.offer,
      invoke: calls.invoke,
      cutOffText: calls.cutOffText,
      system: options.system ?? settings.system,
      instructed: settings.serverInstructions ? tools.reachable : () => [],
      maxRounds: checkRounds(options.maxRounds ?? defaultRounds),
      toolImages,
      record: (history) => (soFar = history),
      save: (history) => fromAnswer(() => options.save?.(history)).pipe(take(1), ignoreElements()),
    };
    return opening(prompt, options).pipe(
      tap({ error: (error: unknown) => (unreadable = error) }),
      concatMap((history) => goOnFrom(chat, history)),
      concatMap((event) =>
        concat(event.type === 'answer' ? chat.save(event.messages) : EMPTY, of(event)),
      ),
      whileOpen(tools.open$),
      abortOn(options.signal),
      catchError((error: unknown) => {
        // The failure to read a resource is the caller's own, and passes as it is.
        const isOurs = error instanceof McpClientError && error !== unreadable;
        return throwError(() => (isOurs ? new ChatError(error, soFar()) : error));
      }),
    );
  }

  const stream: ChatClient['stream'] = (prompt, options = {}) =>
    defer(() => converse(prompt, options));

  return {
    stream,
    call: (prompt, options) =>
      lastValueFrom(stream(prompt, options).pipe(filter((event) => event.type === 'answer'))),
  };
}
