import type { ChatMessage, ChatToolCall } from './model.js';
import { failureMessage, UNKNOWN_END } from './runCalls.js';

type History = readonly ChatMessage[];

/** A stored conversation, cut after the last turn whose calls can be joined. */
export interface Resumption {
  /** Up to that turn's results so far. */
  readonly before: History;
  /** Its durable calls that have no result. */
  readonly open: readonly ChatToolCall[];
  /** What was said after it. */
  readonly after: History;
}

/**
 * Finds the calls that a conversation has no result for, which most backends refuse. Durable calls of
 * its last turn with calls can be joined. Any other gets a result that says that its fate is unknown,
 * since running it again could run it twice.
 */
export function resumption(messages: History, isDurable: boolean): Resumption {
  const lastTurn = messages.findLastIndex(
    (each) => 'toolCalls' in each && !!each.toolCalls?.length,
  );
  const mended: ChatMessage[] = [];
  let open: readonly ChatToolCall[] = [];
  let cut: number | undefined;
  for (let index = 0; index < messages.length;) {
    const turn = index;
    const message = messages[index++]!;
    const results: ChatMessage[] = [];
    const calls = ('toolCalls' in message && message.toolCalls) || [];
    while (calls.length > 0 && messages[index]?.role === 'tool') results.push(messages[index++]!);
    const answered = new Set(results.map((result) => 'callId' in result && result.callId));
    const missing = calls.filter(({ id }) => !answered.has(id));
    const joinable =
      isDurable && turn === lastTurn ? missing.filter(({ durableId }) => durableId) : [];
    const lost = missing.filter((call) => !joinable.includes(call));
    mended.push(message, ...results, ...lost.map((call) => failureMessage(call, UNKNOWN_END)));
    if (joinable.length > 0) [open, cut] = [joinable, mended.length];
  }
  return { before: mended.slice(0, cut), open, after: mended.slice(cut ?? mended.length) };
}
