import { defer, takeUntil, tap, type Observable } from 'rxjs';
import { abortOn } from '../core/abortOn.js';
import { McpClientError } from '../core/errors.js';
import type { McpEvent } from '../core/events.js';
import type { CallEvent, ToolOperator } from '../core/tool.js';
import { mapCalls } from '../operators/mapTools.js';

type Ending = Pick<Extract<McpEvent, { type: 'call-end' }>, 'outcome' | 'code'>;

/** What the calls of one client have in common. */
export interface CallScope {
  /** Errors with `closed`, when the client closes or if it has. */
  readonly closing$: Observable<never>;
  readonly nextCallId: () => number;
}

function endingOf(error: unknown): Ending {
  if (!(error instanceof McpClientError)) return { outcome: 'error' };
  return error.code === 'aborted'
    ? { outcome: 'cancelled' }
    : { outcome: 'error', code: error.code };
}

/**
 * The outermost layer of every call. It reports the call as events, and ends it on an abort or a close,
 * whichever policy is holding it at that moment.
 */
export function trackCalls(
  { closing$, nextCallId }: CallScope,
  emit: (event: McpEvent) => void,
): ToolOperator {
  return mapCalls((tool, args, options) => {
    const connection = tool.connection.name;
    const call = { connection, callId: nextCallId(), tool: tool.name };
    let ending: Ending = { outcome: 'cancelled' };
    emit({ type: 'call-start', ...call });
    return defer(() => tool.invoke(args, options)).pipe(
      abortOn<CallEvent>(options.signal, connection),
      takeUntil(closing$),
      tap({
        next: (event) => {
          if (event.type === 'progress') emit({ ...event, ...call });
          else ending = { outcome: event.result.isError ? 'tool-error' : 'result' };
        },
        error: (error: unknown) => (ending = endingOf(error)),
        finalize: () => emit({ type: 'call-end', ...call, ...ending }),
      }),
    );
  });
}
