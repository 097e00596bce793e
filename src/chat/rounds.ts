import {
  concatMap,
  connect,
  filter,
  forkJoin,
  merge,
  of,
  reduce,
  take,
  type Observable,
} from 'rxjs';
import { McpClientError, type McpTool } from '../index.js';
import { addToReply, NO_REPLY, type Reply } from './askModel.js';
import { imageIn, withImages } from './images.js';
import type { ChatMessage, ChatToolCall, ModelEvent, ModelRequest } from './model.js';
import { modelMessages } from './modelMessages.js';
import type { Ask } from './toolCalling.js';
import { identifyCalls, runCall, type Invoke, type ToolResultEvent } from './toolCalls.js';
import type { ChatEvent } from './types.js';

/** What stays the same through the rounds of one chat. */
export interface Chat {
  readonly ask: Ask;
  readonly tools$: Observable<readonly McpTool[]>;
  readonly invoke: Invoke;
  readonly system: string | undefined;
  readonly maxRounds: number;
  readonly toolImages: boolean;
}

type History = readonly ChatMessage[];
type Delta = Extract<ModelEvent, { text: string }>;

/** Asks the model, runs the calls that it makes, and goes round again until it makes none. */
export function rounds(chat: Chat, history: History, done = 0): Observable<ChatEvent> {
  const spent = done >= chat.maxRounds;

  const request = (tools: readonly McpTool[]): ModelRequest => ({
    messages: modelMessages(chat.system, history),
    tools: tools.map(({ name, definition: { description, inputSchema } }) => ({
      name,
      ...(description !== undefined && { description }),
      inputSchema,
    })),
    ...(spent && { toolChoice: 'none' }),
  });

  function actOn(reply: Reply): Observable<ChatEvent> {
    const { text, providerData, truncated } = reply;
    const toolCalls = identifyCalls(reply, history);
    const said = {
      role: 'assistant',
      content: text,
      ...(providerData && { providerData }),
    } as const;
    if (toolCalls.length === 0) {
      const messages = [...history, said];
      return of({ type: 'answer', text, messages, ...(truncated && { truncated }) });
    }
    if (spent) {
      const message = `The model was still calling tools at the limit of maxRounds (${chat.maxRounds}). Raise it, or ask for less.`;
      throw new McpClientError('model', message);
    }
    return runAll(chat, toolCalls, (results) =>
      rounds(chat, [...history, { ...said, toolCalls }, ...results], done + 1),
    );
  }

  return chat.tools$.pipe(
    take(1),
    concatMap((tools) => chat.ask(request(tools))),
    connect((events$) =>
      merge(
        events$.pipe(filter((event): event is Delta => 'text' in event)),
        events$.pipe(reduce(addToReply, NO_REPLY), concatMap(actOn)),
      ),
    ),
  );
}

/** Runs calls side by side, then goes on with their results in the order of the calls. */
function runAll(
  chat: Chat,
  calls: readonly ChatToolCall[],
  next: (results: History) => Observable<ChatEvent>,
): Observable<ChatEvent> {
  const toMessage = ({ id, name, text, isError, result }: ToolResultEvent): ChatMessage => ({
    role: 'tool',
    callId: id,
    name,
    content: text,
    ...withImages(chat.toolImages && result ? result.content.flatMap(imageIn) : []),
    ...(isError && { isError }),
  });
  return merge(...calls.map((call) => runCall(call, chat.invoke))).pipe(
    connect((events$) => {
      const results = calls.map(({ id }) =>
        events$.pipe(
          filter((event) => event.type === 'tool-result'),
          filter((event) => event.id === id),
        ),
      );
      const next$ = forkJoin(results).pipe(concatMap((ended) => next(ended.map(toMessage))));
      return merge(events$, next$);
    }),
  );
}
