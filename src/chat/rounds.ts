import {
  catchError,
  concatMap,
  concatWith,
  connect,
  defer,
  filter,
  identity,
  merge,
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
import { imagesIn } from '../forModels/images.js';
import { addToReply, NO_REPLY, type Reply } from './askModel.js';
import { chatRequest, type RequestSettings } from './chatRequest.js';
import type { Ask } from './fallback.js';
import type { ChatMessage, ChatToolCall, ModelEvent, TokenUsage } from './model.js';
import { identifyCalls, runCall, type Invoke, type ToolResultEvent } from './toolCalls.js';
import type { ChatEvent } from './types.js';
import { addUsage } from './usage.js';
import { withImages } from './values.js';

type History = readonly ChatMessage[];
type Delta = Extract<ModelEvent, { text: string }>;

/** What stays the same through the rounds of one chat. */
export interface Chat extends RequestSettings {
  readonly ask: Ask;
  readonly tools$: Observable<readonly McpTool[]>;
  readonly invoke: Invoke;
  readonly maxRounds: number;
  /** Is told of the conversation whenever it grows, in a form that a later chat can go on from. */
  readonly record: (history: History) => void;
}

/** Asks the model, runs the calls that it makes, and goes round again until it makes none. */
export function rounds(
  chat: Chat,
  history: History,
  done = 0,
  usageSoFar?: TokenUsage,
): Observable<ChatEvent> {
  const spent = done >= chat.maxRounds;

  function actOn(reply: Reply): Observable<ChatEvent> {
    const { text, providerData, truncated } = reply;
    const usage = addUsage(usageSoFar, reply.usage);
    const toolCalls = identifyCalls(reply, history);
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
    return runAll(chat, [...history, { ...said, toolCalls }], toolCalls, (longer) =>
      rounds(chat, longer, done + 1, usage),
    );
  }

  return chat.tools$.pipe(
    take(1),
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

const UNFINISHED = {
  text: 'Error: The chat ended before this call did. The tool may have run.',
  isError: true,
};

/** Runs calls side by side, then goes on with their results in the order of the calls. */
function runAll(
  chat: Chat,
  history: History,
  calls: readonly ChatToolCall[],
  next: (history: History) => Observable<ChatEvent>,
): Observable<ChatEvent> {
  const ended = new Map<string, ChatMessage>();
  const toMessage = (end: Omit<ToolResultEvent, 'type'>): ChatMessage => ({
    role: 'tool',
    callId: end.id,
    name: end.name,
    content: end.text,
    ...withImages(chat.toolImages && end.result ? imagesIn(end.result.content) : []),
    ...(end.isError && { isError: true }),
  });
  const withResults = () => [
    ...history,
    ...calls.map(({ id, name }) => ended.get(id) ?? toMessage({ id, name, ...UNFINISHED })),
  ];
  return merge(...calls.map((call) => runCall(call, chat.invoke))).pipe(
    tap((event) => {
      if (event.type === 'tool-result') ended.set(event.id, toMessage(event));
      if (event.type !== 'tool-progress') chat.record(withResults());
    }),
    concatWith(defer(() => next(withResults()))),
  );
}
