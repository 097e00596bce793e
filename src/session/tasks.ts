import { ProtocolError, type ClientExtension } from '@modelcontextprotocol/client';
import * as t from 'io-ts';
import {
  catchError,
  concatMap,
  filter,
  from,
  ignoreElements,
  lastValueFrom,
  map,
  merge,
  mergeMap,
  of,
  repeat,
  retry,
  takeUntil,
  takeWhile,
  tap,
  timer,
  type Observable,
} from 'rxjs';
import { hasCode } from '../core/errors.js';
import { Fault } from '../core/fault.js';
import type { WireCall } from '../core/session.js';
import { after } from '../core/time.js';
import type { CallEvent } from '../core/tool.js';
import { answerInTask } from './answers.js';
import { ask, UNCHECKED, type Channel } from './channel.js';
import { toToolResult } from './toolResult.js';

const DEFAULT_POLL_MS = 1000;
const MIN_POLL_MS = 10;
const REPEAT_MS = 250;

/**
 * Declares the tasks extension, which lets `tools/call` answer with a task. The SDK's class for it
 * is experimental, and polls with promises and timers where we need an Observable.
 */
export const tasksExtension: ClientExtension = {
  id: 'io.modelcontextprotocol/tasks',
  setup: (context) => void context.acceptResultType('tools/call', 'task'),
};

const taskCodec = t.intersection([
  t.type({
    status: t.keyof({ working: 0, input_required: 0, completed: 0, failed: 0, cancelled: 0 }),
  }),
  t.partial({
    statusMessage: t.string,
    pollIntervalMs: t.number,
    inputRequests: t.UnknownRecord,
    result: t.UnknownRecord,
    error: t.type({ code: t.number, message: t.string, data: t.unknown }),
  }),
]);

type Task = t.TypeOf<typeof taskCodec>;

/**
 * Follows a task to its result. Each poll that finds it unfinished is a progress event, which keeps
 * the call's deadline from passing. Unsubscribing cancels the task.
 */
export function followTask(
  channel: Channel,
  taskId: string,
  { context, meta }: WireCall,
): Observable<CallEvent> {
  const { client, wire, faults, host, requestTimeoutMs } = channel;
  const send = (method: string, params?: object) =>
    ask(
      channel,
      method,
      (options) => client.request({ method, params: { taskId, ...params } }, UNCHECKED, options),
      { context },
    );
  /** Polls and answers are safe to repeat, and the call's deadline bounds that. */
  const patiently = <T>() =>
    retry<T>({
      delay: (error: unknown) => {
        if (wire.broken || !(hasCode(error, 'interrupted') || Fault.traitsOf(error).notRun))
          throw error;
        return timer(REPEAT_MS);
      },
    });
  const asked = new Set<string>();
  let pollMs = DEFAULT_POLL_MS;
  let finished = false;

  const answerInputs = ({ inputRequests = {} }: Task) =>
    from(Object.entries(inputRequests)).pipe(
      // A server lists a request until it has taken the answer in.
      filter(([key]) => asked.size < asked.add(key).size),
      mergeMap(([key, request]) =>
        answerInTask(request, host.answers).pipe(map((answer) => ({ [key]: answer }))),
      ),
      concatMap((inputResponses) => send('tasks/update', { inputResponses }).pipe(patiently())),
      ignoreElements(),
    );

  const toEvent = (
    { status, statusMessage, pollIntervalMs, result, error }: Task,
    poll: number,
  ): CallEvent => {
    finished = status !== 'working' && status !== 'input_required';
    pollMs = pollIntervalMs ?? pollMs;
    if (status === 'completed' && result)
      return { type: 'result', result: toToolResult(result, faults) };
    if (status === 'failed' && error)
      throw ProtocolError.fromError(error.code, error.message, error.data);
    if (finished)
      throw faults.make(
        'interrupted',
        `ended the task of this call as ${status}, without a result.`,
      );
    const message = statusMessage && { message: faults.secrets.redact(statusMessage) };
    return { type: 'progress', progress: poll + 1, progressToken: meta.progressToken, ...message };
  };

  return send('tasks/get').pipe(
    patiently(),
    repeat({ delay: () => timer(Math.max(MIN_POLL_MS, Math.min(pollMs, requestTimeoutMs / 2))) }),
    // Polling goes on while a handler answers, since the server may end the task meanwhile.
    mergeMap((raw, poll) => {
      if (taskCodec.decode(raw)._tag === 'Left')
        throw faults.make('protocol', 'sent a malformed task.');
      return merge(of(toEvent(raw as Task, poll)), answerInputs(raw as Task));
    }),
    takeWhile((event) => event.type !== 'result', true),
    catchError((error: unknown) => {
      // A poll that did not run says nothing of the task, which did start.
      throw Fault.traitsOf(error).notRun
        ? faults.interrupted(error as Fault)
        : faults.translate(error, 'a task');
    }),
    tap({
      finalize: () =>
        finished ||
        wire.letFinish(
          lastValueFrom(send('tasks/cancel').pipe(takeUntil(after(requestTimeoutMs)))),
        ),
    }),
  );
}
