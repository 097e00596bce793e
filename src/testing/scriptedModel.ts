import { defer, from, isObservable, map, tap, type Observable } from 'rxjs';
import type { ChatModel, ModelEvent, ModelRequest } from '../chat/index.js';
import { stringifyExact } from '../data/json.js';

/** A piece of a scripted reply: text, a call, or any event. A string as `args` is sent as it is. */
export type ScriptedPiece =
  | string
  | { readonly tool: string; readonly args?: object | string; readonly id?: string }
  | ModelEvent;

/** One reply of a {@link scriptedModel}: at once, or over time. */
export type ScriptedReply = ScriptedPiece | readonly ScriptedPiece[] | Observable<ScriptedPiece>;

/** A model that records what it is asked. */
export interface ScriptedModel extends ChatModel {
  /** `cancelled` tells whether the caller gave up before the reply ended. */
  readonly requests: readonly (ModelRequest & { readonly cancelled: boolean })[];
}

function toEvent(piece: ScriptedPiece): ModelEvent {
  if (typeof piece === 'string') return { type: 'text', text: piece };
  if ('type' in piece) return piece;
  const { tool, args = {}, ...id } = piece;
  const json = typeof args === 'string' ? args : stringifyExact(args);
  return { type: 'tool-call', ...id, name: tool, arguments: json };
}

/**
 * A chat model that gives these replies, one for each request, and adds no delay of its own.
 *
 * @param replies - A function makes its reply from the request. A request past the last reply fails.
 * @example
 * ```ts
 * const model = scriptedModel([{ tool: 'search', args: { q: 'rxjs' } }, cold('-a-b|', { a: 'Found ', b: 'it.' })]);
 * ```
 */
export function scriptedModel(
  replies: readonly (ScriptedReply | ((request: ModelRequest) => ScriptedReply))[],
): ScriptedModel {
  const requests: (ModelRequest & { cancelled: boolean })[] = [];
  const stream = (request: ModelRequest) =>
    defer(() => {
      const record = { ...request, cancelled: false };
      const script = replies[requests.push(record) - 1];
      if (script === undefined) {
        throw new Error(`The script has no reply for request ${requests.length}.`);
      }
      const reply = typeof script === 'function' ? script(request) : script;
      return (isObservable(reply) ? reply : from([reply].flat())).pipe(
        map(toEvent),
        tap({ unsubscribe: () => (record.cancelled = true) }),
      );
    });
  return { name: 'scripted', requests, stream };
}
