import type { CallToolResult } from '@modelcontextprotocol/client';
import {
  asyncScheduler,
  catchError,
  concatWith,
  defer,
  map,
  of,
  scheduled,
  startWith,
  takeWhile,
  throwError,
  type Observable,
} from 'rxjs';
import { parseArguments } from '../model/parseArguments.js';
import { McpClientError, resultText, type CallEvent } from '../index.js';
import { failureText } from '../forModels/failureText.js';
import type { Reply } from './askModel.js';
import type { ChatMessage, ChatToolCall } from './model.js';
import { callId } from './turns.js';
import type { ChatEvent } from './types.js';

/** How a call ended. */
export type ToolResultEvent = Extract<ChatEvent, { type: 'tool-result' }>;

/** Runs a tool by name. */
export type Invoke = (name: string, args: object) => Observable<CallEvent>;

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
  return { type: 'tool-result', id, name, text, isError, result };
}

function failureOf({ id, name }: ChatToolCall, error: unknown): ToolResultEvent {
  const code = error instanceof McpClientError && { code: error.code };
  return { type: 'tool-result', id, name, text: failureText(error), isError: true, ...code };
}

/** Runs one call. It never fails, and always ends with one result. */
export function runCall(call: ChatToolCall, invoke: Invoke): Observable<ChatEvent> {
  const { id, name } = call;
  return defer(() => {
    const args = parseArguments(call.arguments);
    if (args) return invoke(name, args);
    throw new McpClientError(
      'invalid-arguments',
      `The arguments for "${name}" must be one valid JSON object. Call it again. They began: ${call.arguments.slice(0, 200)}`,
    );
  }).pipe(
    map((event): ChatEvent => {
      if (event.type === 'result') return resultOf(call, event.result);
      const { progressToken, ...progress } = event;
      return { ...progress, type: 'tool-progress', id, name };
    }),
    // A policy may end a call without a result, or leave it open after one.
    concatWith(throwError(() => new Error(`The call of "${name}" ended without a result.`))),
    takeWhile((event) => event.type !== 'tool-result', true),
    catchError((error: unknown) => {
      const failure = failureOf(call, error);
      // A closing client fails its calls first. Let it finish, and so end the chat, before a new round starts.
      return failure.code === 'closed' ? scheduled([failure], asyncScheduler) : of(failure);
    }),
    startWith<ChatEvent>({ type: 'tool-call', id, name, arguments: call.arguments }),
  );
}
