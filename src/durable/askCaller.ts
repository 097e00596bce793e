import { defaultIfEmpty, defer, EMPTY, throwIfEmpty, type Observable } from 'rxjs';
import { Call } from '../call/call.js';
import type { Cancellation, ConnectionInfo, CreateMessageRequestParams } from '../index.js';
import type { CreateMessageResult, ElicitRequestParams, ElicitResult, ToolCall } from '../index.js';
import { McpClientError } from '../model/errors.js';
import { ASK_CALLER, type Asker } from '../model/ownCalls.js';

/**
 * An approval function for `requireApproval`. It hands the question to the durable call, or to the
 * gateway's caller. Anywhere else it declines.
 *
 * @example
 * ```ts
 * createSyncClient({
 *   connections,
 *   operators: [requireApproval(askCaller)],
 *   handlers: [onElicitation(askCaller)],
 * });
 * ```
 */
export function askCaller(call: ToolCall, cancellation?: Cancellation): Observable<boolean>;
/** The same as a handler for `onElicitation`. */
export function askCaller(
  params: ElicitRequestParams,
  connection: ConnectionInfo,
  cancellation: Cancellation,
): Observable<ElicitResult>;
/** The same as a handler for `onSampling`. */
export function askCaller(
  params: CreateMessageRequestParams,
  connection: ConnectionInfo,
  cancellation: Cancellation,
): Observable<CreateMessageResult>;
export function askCaller(
  asked: ToolCall | ElicitRequestParams | CreateMessageRequestParams,
  _connection?: unknown,
  origin?: Cancellation & { readonly [ASK_CALLER]?: Asker['ask'] },
): Observable<unknown> {
  return defer(() => {
    // A server's params may have any member, so only the missing third argument tells an approval.
    if (!origin) {
      const call = asked as ToolCall;
      const answer$ = Call.of(call.options ?? {})?.asker?.ask({ type: 'approval', call });
      return (answer$ ?? EMPTY).pipe(defaultIfEmpty(false));
    }
    const ask = origin[ASK_CALLER] ?? (() => EMPTY);
    if ('mode' in asked || !('messages' in asked)) {
      const answer$ = ask({ type: 'elicitation', params: asked as ElicitRequestParams });
      return answer$.pipe(defaultIfEmpty({ action: 'decline' }));
    }
    const declined = () =>
      new McpClientError('denied', 'No caller takes this request for sampling.');
    return ask({ type: 'sampling', params: asked }).pipe(throwIfEmpty(declined));
  });
}
