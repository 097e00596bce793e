import { asyncScheduler, catchError, takeUntil, tap, type MonoTypeOperatorFunction } from 'rxjs';
import { McpClientError, messageOf } from '../model/errors.js';
import type { EndedCall } from '../model/events.js';
import { withoutExchange } from '../model/meta.js';
import type { CallEvent } from '../model/tool.js';
import { now } from '../rx/time.js';
import type { Call } from './call.js';
import { callFailure } from './callFailure.js';
import type { CallOrigin } from './origin.js';
import { DefinitionChanged } from './passPolicies.js';

type Ending = Pick<EndedCall, 'outcome' | 'code' | 'message'>;

const RESULT: Ending = { outcome: 'result' };
const TOOL_ERROR: Ending = { outcome: 'tool-error' };

function failed(error: unknown): Ending {
  const message = messageOf(error);
  if (!(error instanceof McpClientError)) return { outcome: 'error', message };
  if (error.code === 'aborted') return { outcome: 'cancelled', message };
  return { outcome: 'error', code: error.code, message };
}

/** The nearest call that has made this one, and has ended it with an error. */
function failedParent({ parent }: Call): Call | undefined {
  return parent && (parent.failure ? parent : failedParent(parent));
}

/** Tells of a call's end: in an event, and in one client's `calls$`. */
function report(origin: CallOrigin, call: Call, own: Ending | undefined, durationMs: number): void {
  const { runtime, servers } = origin;
  const { tool, connection, toolCallId } = call;
  const ender = own ? undefined : failedParent(call);
  const unsubscribed: Ending = { outcome: call.journal?.isPaused ? 'paused' : 'cancelled' };
  const ending = own ?? (ender ? failed(ender.failure?.error) : unsubscribed);
  const { outcome, code } = ending;
  if (connection !== undefined) {
    const { callId } = call;
    origin.emit({ type: 'call-end', connection, callId, tool, outcome, ...(code && { code }) });
  }

  // A call through merged sources is recorded once, by the client that has its tool.
  const isRecordedBySource = servers.runtimeOf !== undefined && call.hasChild;
  const isMadeAgain = ender && DefinitionChanged.restarts(ender, ender.failure?.error);
  const client = servers.runtimeOf?.(connection ?? '') ?? runtime;
  if (!client.endedCalls.observed || isRecordedBySource || isMadeAgain) return;
  client.endedCalls.next({
    callId: call.callId || runtime.nextCallId(),
    ...(toolCallId !== undefined && { toolCallId }),
    tool: typeof tool === 'string' ? tool : '',
    ...(connection !== undefined && { connection }),
    args: call.args ?? {},
    context: withoutExchange(call.context),
    ...ending,
    ...(ending !== RESULT && { ran: ending === TOOL_ERROR ? 'yes' : call.ran }),
    startedAt: Math.round(asyncScheduler.now() - durationMs),
    durationMs,
  });
}

/** Reports a call's progress and its end, and fails it when the client closes, whichever policy is holding it. */
export function track(origin: CallOrigin, call: Call): MonoTypeOperatorFunction<CallEvent> {
  const { runtime } = origin;
  const began = now();
  let ending: Ending | undefined;
  return (events$) =>
    events$.pipe(
      takeUntil(runtime.closing(call.admitTo(runtime))),
      catchError((cause: unknown) => {
        const error = callFailure(origin, call, cause);
        call.failure = { error };
        ending = failed(error);
        throw error;
      }),
      tap({
        subscribe: () => runtime.count(1),
        next: (event) => {
          const { connection = '', callId, tool } = call;
          if (event.type === 'result') ending = event.result.isError ? TOOL_ERROR : RESULT;
          else origin.emit({ connection, callId, tool, ...event });
        },
        finalize: () => {
          report(origin, call, ending, now() - began);
          if (call.journal) runtime.pending.add(call.journal.saved());
          runtime.count(-1);
        },
      }),
    );
}
