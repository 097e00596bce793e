import { concatWith, defer, filter, merge, tap, type Observable } from 'rxjs';
import type { DurableCall } from '../durable/types.js';
import { imagesIn } from '../forModels/images.js';
import type { ChatMessage, ChatToolCall } from './model.js';
import { runCall, type Invoke, type ToolResultEvent } from './toolCalls.js';
import type { ChatEvent } from './types.js';
import { withImages } from './values.js';

type History = readonly ChatMessage[];

/** What running a round's calls needs of its chat. */
export interface CallSettings {
  readonly invoke: Invoke;
  /** Whether the calls are durable ones. */
  readonly isDurable: boolean;
  readonly toolImages: boolean;
  /** Is told how to get the conversation so far, in a form that a later chat can go on from. */
  readonly record: (history: () => History) => void;
  /** What the model is to be told of a call that the chat's end has cut off. */
  readonly cutOffText: (call: ChatToolCall) => string;
}

/** The result of a call that a stored conversation has no result for, and that cannot be joined. */
export const UNKNOWN_END = 'Error: The chat ended before this call did. The tool may have run.';

function toMessage(end: Omit<ToolResultEvent, 'type'>, toolImages = false): ChatMessage {
  return {
    role: 'tool',
    callId: end.id,
    name: end.name,
    content: end.text,
    ...withImages(toolImages && end.result ? imagesIn(end.result.content) : []),
    ...(end.isError && { isError: true }),
  };
}

/** A call's failure as a message. */
export const failureMessage = ({ id, name }: ChatToolCall, text: string): ChatMessage =>
  toMessage({ id, name, text, isError: true });

/**
 * Runs calls side by side, then goes on with their results in the order of the calls.
 *
 * @param next - Also gets the durable calls that wait for a person. Those have no result in the history.
 */
export function runCalls(
  chat: CallSettings,
  history: History,
  calls: readonly ChatToolCall[],
  next: (history: History, waiting: readonly DurableCall[]) => Observable<ChatEvent>,
): Observable<ChatEvent> {
  const ended = new Map<string, ChatMessage>();
  const waiting = new Map<ChatToolCall, DurableCall>();
  // A durable call that has no result is joined by the chat that goes on.
  const withResults = () => [
    ...history,
    ...calls.flatMap(
      (call) =>
        ended.get(call.id) ?? (chat.isDurable ? [] : failureMessage(call, chat.cutOffText(call))),
    ),
  ];
  const run = (call: ChatToolCall) =>
    runCall(call, chat.invoke).pipe(
      tap((event) => {
        if (event.type === 'tool-result') ended.set(call.id, toMessage(event, chat.toolImages));
        if (event.type === 'waiting') waiting.set(call, event.call);
      }),
      filter((event) => event.type !== 'waiting'),
    );
  chat.record(withResults);
  return merge(...calls.map(run)).pipe(
    concatWith(
      defer(() =>
        next(
          withResults(),
          calls.flatMap((call) => waiting.get(call) ?? []),
        ),
      ),
    ),
  );
}
