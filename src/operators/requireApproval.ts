import { catchError, defaultIfEmpty, switchMap, take, throwError } from 'rxjs';
import { fromAnswer, type Answer, type Cancellation } from '../rx/answer.js';
import { McpClientError } from '../model/errors.js';
import type { ToolCall, ToolOperator } from '../model/tool.js';
import { interceptCalls } from './interceptCalls.js';

/**
 * Asks before each call, and sends it only if the first answer is `true`.
 *
 * @remarks
 * Any other answer, no answer and an error all fail the call with `denied`. The time taken to answer
 * does not count against the call's deadline. `signal` aborts when the caller gives up, so that a
 * dialog can close.
 *
 * @example
 * ```ts
 * requireApproval(({ tool, args }, { signal }) => showDialog(tool.name, args, signal));
 * ```
 */
export function requireApproval(
  ask: (call: ToolCall, cancellation: Cancellation) => Answer<boolean>,
): ToolOperator {
  return interceptCalls((call, next) => {
    const { name, connection } = call.tool;
    const deny = (reason: string, cause?: unknown) =>
      throwError(
        () =>
          new McpClientError('denied', `Tool "${name}" was not called, because ${reason}.`, {
            connection: connection.name,
            cause,
          }),
      );
    return fromAnswer((cancellation) => ask(call, cancellation)).pipe(
      take(1),
      defaultIfEmpty(false),
      catchError((error: unknown) => deny('asking for approval failed', error)),
      switchMap((answer) => (answer === true ? next() : deny('the call was not approved'))),
    );
  });
}
