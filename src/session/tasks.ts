import type * as t from 'io-ts';
import { catchError, concatMap, EMPTY, ignoreElements } from 'rxjs';
import { lastValueFrom, map, merge, mergeMap, of, repeat, retry, takeUntil, takeWhile } from 'rxjs';
import { tap, timer, type Observable } from 'rxjs';
import { hasCode } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { WireCall } from '../model/session.js';
import { after } from '../rx/time.js';
import type { CallEvent } from '../model/tool.js';
import type { Channel, Fields } from './channel.js';
import { answerAll } from './inputRounds.js';
import { task as taskCodec } from './messageCodecs.js';
import { toFault } from './readReply.js';
import { readFields, readToolResult } from './results.js';

const DEFAULT_POLL_MS = 1000;
const MIN_POLL_MS = 10;
const FIRST_REPEAT_MS = 250;
const MAX_REPEAT_MS = 5000;

/** The modern era's extension that lets `tools/call` answer with a task. */
export const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';

type Task = t.TypeOf<typeof taskCodec>;
type Send = (method: string, params?: Fields) => Observable<Fields>;
/** What to do about a task in the state that a poll has found. It ends the task with a result or an error. */
type Reaction = (task: Task) => Observable<CallEvent>;

const isOver = ({ status }: Task) => status !== 'working' && status !== 'input_required';

const resultEvent = (channel: Channel, raw: Fields): CallEvent => ({
  type: 'result',
  result: readToolResult(channel, raw),
});

function noResult({ faults }: Channel, { status, statusMessage }: Task): Fault {
  const why = statusMessage ? ` (${statusMessage})` : '';
  return faults.make(
    'interrupted',
    `ended the task of this call as ${status}${why}, without a result.`,
  );
}

/** A modern task holds its questions, its result and its error. */
function modernReaction(channel: Channel, send: Send, { caller }: WireCall): Reaction {
  const asked = new Set<string>();
  return (task) => {
    const { status, result, error, inputRequests = {} } = task;
    if (status === 'completed' && result) return of(resultEvent(channel, result));
    if (status === 'failed' && error) throw toFault(error, 'a task', channel.faults);
    if (isOver(task)) throw noResult(channel, task);
    // A server lists a question until it has taken the answer in.
    const fresh = Object.entries(inputRequests).filter(([key]) => asked.size < asked.add(key).size);
    return (fresh.length > 0 ? answerAll(channel, fresh, caller) : EMPTY).pipe(
      concatMap((inputResponses) => send('tasks/update', { inputResponses })),
      ignoreElements(),
    );
  };
}

/** For a task of 2025-11-25, `tasks/result` waits for the end, and its questions come meanwhile. */
function legacyReaction(channel: Channel, send: Send): Reaction {
  let isAsked = false;
  return (task) => {
    if (task.status === 'cancelled') throw noResult(channel, task);
    if (task.status === 'working' || isAsked) return EMPTY;
    isAsked = true;
    return send('tasks/result').pipe(
      map((raw) => resultEvent(channel, raw)),
      catchError((error: unknown) => {
        // A failed task may have its reason only in its status.
        const { statusMessage: reason, status } = task;
        const note = status === 'failed' && reason && ` (${channel.faults.secrets.redact(reason)})`;
        throw note && error instanceof Fault ? error.with({}, error.code, note) : error;
      }),
    );
  };
}

/**
 * Follows a task of either era to its result. Each poll that finds it unfinished is a progress event,
 * and the call's deadline stands still between polls. Unsubscribing cancels the task.
 */
export function followTask(
  channel: Channel,
  taskId: unknown,
  call: WireCall,
): Observable<CallEvent> {
  const { rpc, check, faults, requestTimeoutMs } = channel;
  const { caller, meta } = call;
  const sendOnce: Send = (method, params) => rpc.request(method, { taskId, ...params }, { caller });
  // Polls and answers are safe to repeat, and the call's deadline bounds that.
  const send: Send = (method, params) =>
    sendOnce(method, params).pipe(
      retry({
        delay: (error: unknown, failures) => {
          const isPassing = hasCode(error, 'interrupted') || Fault.traitsOf(error).notRun;
          if (rpc.broken || !isPassing) return check.explain(error);
          return timer(Math.min(FIRST_REPEAT_MS * 2 ** (failures - 1), MAX_REPEAT_MS));
        },
      }),
    );
  const react = rpc.isModern ? modernReaction(channel, send, call) : legacyReaction(channel, send);
  let pollMs = DEFAULT_POLL_MS;
  let finished = false;

  const progressOf = ({ statusMessage }: Task, poll: number): CallEvent => {
    const message = statusMessage && { message: faults.secrets.redact(statusMessage) };
    return { type: 'progress', progress: poll + 1, progressToken: meta.progressToken, ...message };
  };
  const nextPoll = () => after(Math.max(MIN_POLL_MS, pollMs)).pipe(caller.pauseDuring());

  return send('tasks/get').pipe(
    map((raw) => readFields(channel, taskCodec, raw, 'task')),
    repeat({ delay: nextPoll }),
    takeWhile((task) => !isOver(task), true),
    // Polling goes on while a handler answers, since the server may end the task meanwhile.
    mergeMap((task, poll) => {
      finished = isOver(task);
      pollMs = task.pollIntervalMs ?? task.pollInterval ?? pollMs;
      return finished ? react(task) : merge(of(progressOf(task, poll)), react(task));
    }),
    tap(({ type }) => (finished ||= type === 'result')),
    takeWhile((event) => event.type !== 'result', true),
    catchError((error: unknown) => {
      // A poll that did not run says nothing of the task, which did start.
      throw Fault.traitsOf(error).notRun ? faults.interrupted(error as Fault) : error;
    }),
    tap({
      finalize: () =>
        finished ||
        rpc.letFinish(
          lastValueFrom(sendOnce('tasks/cancel').pipe(takeUntil(after(requestTimeoutMs)))),
        ),
    }),
  );
}
