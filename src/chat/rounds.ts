import { catchError, concat, concatMap, connect, defer, filter, identity, merge } from 'rxjs';
import {
  of,
  reduce,
  take,
  tap,
  throwError,
  type MonoTypeOperatorFunction,
  type Observable,
} from 'rxjs';
import { hasCode } from '../model/errors.js';
import { McpClientError, type McpTool } from '../index.js';
import { reasonOf } from '../forModels/failureText.js';
import { addToReply, NO_REPLY, type Reply } from './askModel.js';
import { chatRequest, type RequestSettings } from './chatRequest.js';
import type { Ask } from './fallback.js';
import type { ChatMessage, ModelEvent, TokenUsage } from './model.js';
import type { ChatEvent } from './types.js';
import { addUsage } from './usage.js';
import { runCalls, type CallSettings } from './runCalls.js';
import { identifyCalls } from './toolCalls.js';
import { resumption } from './unanswered.js';

type History = readonly ChatMessage[];
type Delta = Extract<ModelEvent, { text: string }>;

/** What stays the same through the rounds of one chat. */
export interface Chat extends RequestSettings, CallSettings {
  readonly ask: Ask;
  readonly tools$: Observable<readonly McpTool[]>;
  readonly maxRounds: number;
  /** Completes when the caller has stored the conversation. */
  readonly save: (history: History) => Observable<never>;
  /** Is told of the tools that the model is about to choose from. */
  readonly offer: (tools: readonly McpTool[]) => void;
}

/** Asks the model, runs the calls that it makes, and goes round again until it makes none. */
function rounds(
  chat: Chat,
  history: History,
  done = 0,
  usageSoFar?: TokenUsage,
): Observable<ChatEvent> {
  const spent = done >= chat.maxRounds;

  function actOn(reply: Reply): Observable<ChatEvent> {
    const { text, providerData, truncated } = reply;
    const usage = addUsage(usageSoFar, reply.usage);
    const toolCalls = identifyCalls(reply, history).map((call) =>
      chat.isDurable ? { ...call, durableId: crypto.randomUUID() } : call,
    );
    const said = {
      role: 'assistant',
      content: text,
      ...(providerData && { providerData }),
    } as const;
    if (toolCalls.length === 0) {
      const answer = { type: 'answer', text, messages: [...history, said] } as const;
      return of({ ...answer, ...(truncated && { truncated }), ...(usage && { usage }) });
    }
    if (spent) {
      const message = `The model was still calling tools at the limit of maxRounds (${chat.maxRounds}). Raise it, or ask for less.`;
      throw new McpClientError('model', message);
    }
    const asked = [...history, { ...said, toolCalls }];
    const next: Parameters<typeof runCalls>[3] = (messages, waiting) =>
      waiting.length > 0
        ? of({ type: 'answer', text, messages, waiting, ...(usage && { usage }) })
        : rounds(chat, messages, done + 1, usage);
    return concat(
      chat.save(asked),
      defer(() => runCalls(chat, asked, toolCalls, next)),
    );
  }

  return chat.tools$.pipe(
    take(1),
    tap(chat.offer),
    concatMap((tools) =>
      chat.ask({ ...chatRequest(chat, history, tools), ...(spent && { toolChoice: 'none' }) }),
    ),
    chat.toolImages && history.some(hasToolImages) ? explainRefusedImages() : identity,
    connect((events$) =>
      merge(
        events$.pipe(filter((event): event is Delta => 'text' in event)),
        events$.pipe(reduce(addToReply, NO_REPLY), concatMap(actOn)),
      ),
    ),
  );
}

/** Goes on with a conversation. The durable calls that it has stopped at are joined first. */
export function goOnFrom(chat: Chat, history: History): Observable<ChatEvent> {
  const { before, open, after } = resumption(history, chat.isDurable);
  const record: Chat['record'] = (soFar) => chat.record(() => [...soFar(), ...after]);
  return runCalls({ ...chat, record }, before, open, (answered, waiting) => {
    const messages = [...answered, ...after];
    if (waiting.length === 0) return rounds(chat, messages);
    return of({ type: 'answer', text: '', messages, waiting });
  });
}

const hasToolImages = (message: ChatMessage) => message.role === 'tool' && !!message.images?.length;

/** How backends refuse an image for a model that takes only text. */
const NO_IMAGE_SUPPORT = /image|vision|multi-?modal|content.{0,40}(string|text|type)/i;

function explainRefusedImages(): MonoTypeOperatorFunction<ModelEvent> {
  return catchError((error: unknown) => {
    if (!hasCode(error, 'model') || !NO_IMAGE_SUPPORT.test(reasonOf(error.cause))) {
      return throwError(() => error);
    }
    const advice = 'A tool returned an image. If this model cannot see, set toolImages: false.';
    throw new McpClientError('model', `${error.message}\n${advice}`, error);
  });
}
