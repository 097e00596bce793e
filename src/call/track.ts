import { asyncScheduler, tap, type MonoTypeOperatorFunction } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import type { EndedCall } from '../model/events.js';
import { withoutExchange } from '../model/meta.js';
import { failWith } from '../rx/single.js';
import { now } from '../rx/time.js';
import type { CallEvent, McpTool } from '../model/tool.js';
import type { Call } from './scope.js';

type Ending = Pick<EndedCall, 'outcome' | 'code'>;

const CANCELLED: Ending = { outcome: 'cancelled' };
const RESULT: Ending = { outcome: 'result' };
const TOOL_ERROR: Ending = { outcome: 'tool-error' };

function endingOf(error: unknown): Ending {
  if (!(error instanceof McpClientError)) return { outcome: 'error' };
  return error.code === 'aborted' ? CANCELLED : { outcome: 'error', code: error.code };
}

/** An operator's error may quote a definition, and a server may have put a secret there. */
function masked(error: unknown, { origin, connection }: Call): unknown {
  if (!(error instanceof McpClientError)) return error;
  for (const { name, setup } of origin.connections.all) {
    const message = name === connection ? setup.secrets.redact(error.message) : error.message;
    if (message !== error.message)
      Object.assign(error, { message, stack: setup.secrets.redact(error.stack ?? '') });
  }
  return error;
}

/** Gives a call that has found its tool an id, and says so in the events. */
export function announce(call: Call, { name: tool, connection: { name } }: McpTool): void {
  const { origin, record } = call;
  const callId = (record.callId = origin.tracker.nextId());
  record.tool = tool;
  call.connection = name;
  origin.emit({ type: 'call-start', connection: name, callId, tool });
}

/** Reports a call's progress and its end, and fails it when the client closes, whichever policy is holding it. */
export function track(call: Call): MonoTypeOperatorFunction<CallEvent> {
  const { origin, record } = call;
  const { tracker } = origin;
  const began = now();
  let ending = CANCELLED;

  const next = (event: CallEvent) => {
    const { callId, tool } = record;
    if (event.type === 'result') ending = event.result.isError ? TOOL_ERROR : RESULT;
    else origin.emit({ connection: call.connection ?? '', callId, tool, ...event });
  };
  const finalize = () => {
    const { callId, tool } = record;
    const { connection } = call;
    const failure = ending === CANCELLED && record.outerFailure;
    if (failure) ending = endingOf(failure.error);
    if (connection !== undefined)
      origin.emit({ type: 'call-end', connection, callId, tool, ...ending });
    if (tracker.reports(record)) {
      const durationMs = now() - began;
      tracker.ended.next({
        tool: typeof tool === 'string' ? tool : '',
        ...(connection !== undefined && { connection }),
        args: call.args ?? {},
        context: withoutExchange(record.context),
        ...ending,
        startedAt: Math.round(asyncScheduler.now() - durationMs),
        durationMs,
      });
    }
    tracker.count(-1);
  };

  const report = tap<CallEvent>({
    subscribe: () => tracker.count(1),
    next,
    error: (error: unknown) => {
      record.failure = { error };
      ending = endingOf(masked(error, call));
    },
    finalize,
  });
  return (events$) => events$.pipe(failWith(tracker.closingFor(record)), report);
}
