import type { CallToolResult } from '@modelcontextprotocol/client';
import { asyncScheduler, catchError, concatWith, defer, map, of, scheduled, startWith } from 'rxjs';
import { takeWhile, throwError, type Observable } from 'rxjs';
import { bigIntsAsText } from '../data/json.js';
import type { DurableCall } from '../durable/types.js';
import { failureText } from '../forModels/failureText.js';
import { McpClientError, resultText, type CallProgress } from '../index.js';
import { parseArguments } from '../model/parseArguments.js';
import type { Reply } from './askModel.js';
import type { ChatMessage, ChatToolCall } from './model.js';
import { callId } from './turns.js';
import type { ChatEvent } from './types.js';
import { defined } from '../data/values.js';

/** How a call ended. */
export type ToolResultEvent = Extract<ChatEvent, { type: 'tool-result' }>;

/** Ends a durable call's part in this chat, because it waits for a person. */
export interface Waiting {
  readonly type: 'waiting';
  readonly call: DurableCall;
}

/** What a tool emits for a chat. */
export type ToolEvent =
  | Omit<CallProgress, 'progressToken'>
  | { readonly type: 'result'; readonly result: CallToolResult }
  | Waiting;

/** Runs the tool that a model has called. */
export type Invoke = (call: ChatToolCall, args: object) => Observable<ToolEvent>;

/** A reply's calls, each with an id of its own: backends leave ids out, or use them again. */
export function identifyCalls(reply: Reply, history: readonly ChatMessage[]): ChatToolCall[] {
  const earlier = history.flatMap((message) => ('toolCalls' in message && message.toolCalls) || []);
  const taken = new Set(earlier.map((call) => call.id));
  // A call that was cut off before its arguments must not run as a call without any.
  const cutOff = reply.truncated && reply.calls.at(-1)?.arguments.trim() === '';
  return reply.calls.slice(0, cutOff ? -1 : undefined).map(({ type, id, ...call }) => {
    for (let n = taken.size + 1; !id || taken.has(id); n++) id = callId(n);
    taken.add(id);
    return { id, ...call };
  });
}

function resultOf({ id, name }: ChatToolCall, result: CallToolResult): ToolResultEvent {
  const isError = result.isError === true;
  // Some backends refuse an empty message, and most have no flag for a failed call.
  const text = `${isError ? 'Error: ' : ''}${resultText(result) || '(no output)'}`;
  // Events are plain JSON, and applications pass them to `JSON.stringify`.
  const { structuredContent: value } = result;
  const plain =
    value === undefined ? result : { ...result, structuredContent: bigIntsAsText(value) };
  return { type: 'tool-result', id, name, text, isError, result: plain };
}

function failureOf({ id, name }: ChatToolCall, error: unknown): ToolResultEvent {
  const code = error instanceof McpClientError && { code: error.code };
  return { type: 'tool-result', id, name, text: failureText(error), isError: true, ...code };
}

/**
 * Runs one call. It ends with one result, or with the durable call that waits.
 *
 * @remarks
 * It fails only if a durable call cannot be followed here. That call has not ended, so the model must
 * not be told that it has.
 */
export function runCall(call: ChatToolCall, invoke: Invoke): Observable<ChatEvent | Waiting> {
  const { id, name } = call;
  return defer(() => {
    const args = parseArguments(call.arguments);
    if (args) return invoke(call, args);
    const message = `The arguments for "${name}" must be one valid JSON object. Call it again. They began: ${call.arguments.slice(0, 200)}`;
    throw new McpClientError('invalid-arguments', message, { ran: 'no' });
  }).pipe(
    map((event): ChatEvent | Waiting => {
      if (event.type === 'waiting') return bigIntsAsText(event);
      if (event.type === 'result') return resultOf(call, event.result);
      const { progress, total, message } = event;
      return { type: 'tool-progress', id, name, ...defined({ progress, total, message }) };
    }),
    // A policy may end a call without a result, or leave it open after one.
    concatWith(throwError(() => new Error(`The call of "${name}" ended without a result.`))),
    takeWhile(({ type }) => type === 'tool-progress', true),
    catchError((error: unknown) => {
      if (error instanceof Unfinished) throw error.cause;
      const failure = failureOf(call, error);
      // A closing client fails its calls first. Let it finish, and so end the chat, before a new round starts.
      return failure.code === 'closed' ? scheduled([failure], asyncScheduler) : of(failure);
    }),
    startWith<ChatEvent | Waiting>({ type: 'tool-call', id, name, arguments: call.arguments }),
  );
}

/** Wraps the error of a durable call that is still open. */
export class Unfinished extends Error {}
