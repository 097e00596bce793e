import type * as t from 'io-ts';
import { BehaviorSubject, catchError, concatMap, defer, EMPTY, finalize } from 'rxjs';
import { ignoreElements, lastValueFrom, map, merge, mergeMap, of, repeat, retry } from 'rxjs';
import { switchMap, takeUntil, takeWhile, tap, timer, type Observable } from 'rxjs';
import { addIfNew } from '../data/values.js';
import { hasCode } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Caller, ToolRequest } from '../model/session.js';
import type { TaskHandle } from '../model/stage.js';
import type { CallEvent } from '../model/tool.js';
import { backoffMs } from '../rx/backoff.js';
import { after } from '../rx/time.js';
import type { Channel } from './channel.js';
import type { Fields } from './fields.js';
import { answerAll } from './inputRounds.js';
import { task as taskCodec } from './messageCodecs.js';
import { withProgress } from './progress.js';
import { toFault } from './readReply.js';
import { readFields, readToolResult } from './results.js';
import { MAX_OPEN_QUESTIONS } from './serveRequests.js';
import { pushedStatus } from './taskPushes.js';

const DEFAULT_POLL_MS = 1000;
const MIN_POLL_MS = 10;
/** How often a task is still polled while its server pushes its status, in case a push is lost. */
const PUSHED_POLL_MS = 30_000;
const FIRST_REPEAT_MS = 250;
const MAX_REPEAT_MS = 5000;

type Task = t.TypeOf<typeof taskCodec>;
type Send = (method: string, params?: Fields) => Observable<Fields>;
/** What to do about a task in its latest state. It ends the task with a result or an error. */
type Reaction = (task: Task) => Observable<CallEvent>;

const isOver = ({ status }: Task) => status !== 'working' && status !== 'input_required';

const resultEvent = (channel: Channel, raw: Fields): CallEvent => ({
  type: 'result',
  result: readToolResult(channel, raw),
});

function noResult({ faults }: Channel, { status, statusMessage }: Task): Fault {
  const why = statusMessage ? ` (${statusMessage})` : '';
  const text = `ended the task of this call as ${status}${why}, without a result.`;
  return faults.make('interrupted', text, { taskEnded: true });
}

/** The handle in the reply that has made a task. */
export function taskHandle({ faults }: Channel, task: Fields): TaskHandle {
  const { taskId, pollIntervalMs, pollInterval } = task;
  if (typeof taskId !== 'string') throw faults.make('protocol', 'made a task without an id.');
  const pollMs = pollIntervalMs ?? pollInterval;
  return { type: 'task', taskId, ...(Number.isFinite(pollMs) && { pollMs: pollMs as number }) };
}

/** A modern task holds its questions, its result and its error. */
function modernReaction(channel: Channel, send: Send, caller: Caller): Reaction {
  const { faults } = channel;
  const asked = new Set<string>();
  let open = 0;
  return (task) => {
    const { status, result, error, inputRequests = {} } = task;
    if (status === 'completed' && result) return of(resultEvent(channel, result));
    if (status === 'failed' && error)
      throw toFault(error, 'a task', faults).with({ taskEnded: true });
    if (isOver(task)) throw noResult(channel, task);
    // A server lists a question until it has taken the answer in.
    const fresh = Object.entries(inputRequests).filter(([key]) => addIfNew(asked, key));
    if (fresh.length === 0) return EMPTY;
    if ((open += fresh.length) > MAX_OPEN_QUESTIONS)
      throw faults.make('protocol', `asked more than ${MAX_OPEN_QUESTIONS} questions at once.`);
    return answerAll(channel, fresh, caller).pipe(
      concatMap((inputResponses) => send('tasks/update', { inputResponses })),
      ignoreElements(),
      finalize(() => (open -= fresh.length)),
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
        if (!hasCode(error, 'protocol') || !(error instanceof Fault)) throw error;
        // A failed task may have its reason only in its status.
        const { statusMessage: reason, status } = task;
        const note = status === 'failed' && reason && ` (${channel.faults.secrets.redact(reason)})`;
        throw error.with({ taskEnded: true }, error.code, note || '');
      }),
    );
  };
}

/** Polls and answers are safe to repeat, and the call's deadline bounds that. */
function patientSender({ rpc, check }: Channel, { taskId }: TaskHandle, caller: Caller): Send {
  return (method, params) =>
    rpc.request(method, { taskId, ...params }, { caller }).pipe(
      retry({
        delay: (error: unknown, failures) => {
          const isPassing = hasCode(error, 'interrupted') || Fault.traitsOf(error).notRun;
          if (rpc.broken || !isPassing) return check.explain(error);
          return timer(backoffMs(failures, FIRST_REPEAT_MS, MAX_REPEAT_MS));
        },
      }),
    );
}

/** A task's states until it is over: as its server pushes them, and by polling. The call's timeout stands still between polls. */
function statesOf(channel: Channel, handle: TaskHandle, send: Send, caller: Caller) {
  let pollMs = handle.pollMs ?? DEFAULT_POLL_MS;
  const isPushed = new BehaviorSubject(false);
  const nextPoll = () =>
    isPushed.pipe(
      switchMap((yes) => after(Math.max(yes ? PUSHED_POLL_MS : MIN_POLL_MS, pollMs))),
      caller.expectSilence(),
    );
  const polled$ = send('tasks/get').pipe(
    map((raw) => readFields(channel, taskCodec, raw, 'task')),
    repeat({ delay: nextPoll }),
  );
  const pushed$ = pushedStatus(channel, handle, caller, isPushed).pipe(
    // A push may only say that there is news, which a poll then fetches.
    mergeMap((raw) => {
      const isWhole =
        taskCodec.is(raw) &&
        (!channel.rpc.isModern ||
          raw.status === 'working' ||
          raw.status === 'cancelled' ||
          (raw.result ?? raw.error ?? raw.inputRequests) !== undefined);
      return isWhole ? of(raw) : send('tasks/get');
    }, 1),
    map((raw) => readFields(channel, taskCodec, raw, 'task')),
  );
  return merge(polled$, pushed$).pipe(
    tap((task) => (pollMs = task.pollIntervalMs ?? task.pollInterval ?? pollMs)),
    takeWhile((task) => !isOver(task), true),
  );
}

/** Follows a task of either protocol version to its result. Each state in which it is unfinished is a progress event. */
export function followTask(
  channel: Channel,
  handle: TaskHandle,
  { caller, meta: { progressToken } }: ToolRequest,
): Observable<CallEvent> {
  const { rpc, faults } = channel;
  const progressOf = ({ statusMessage }: Task, index: number): CallEvent => {
    const message = statusMessage && { message: faults.secrets.redact(statusMessage) };
    return { type: 'progress', progress: index + 1, progressToken, ...message };
  };
  return defer(() => {
    const send = patientSender(channel, handle, caller);
    const react = rpc.isModern
      ? modernReaction(channel, send, caller)
      : legacyReaction(channel, send);
    // It is followed on while a handler answers, since the server may end the task meanwhile.
    return statesOf(channel, handle, send, caller).pipe(
      mergeMap((task, index) =>
        isOver(task) ? react(task) : merge(of(progressOf(task, index)), react(task)),
      ),
    );
  }).pipe(
    takeWhile((event) => event.type !== 'result', true),
    catchError((error: unknown) => {
      // A poll that did not run says nothing of the task, which did start.
      throw Fault.traitsOf(error).notRun ? faults.interrupted(error as Fault) : error;
    }),
    withProgress<CallEvent>(channel, progressToken),
  );
}

/** Cancels a task, once its handle is known. That outlives the call, and for a moment the session. */
export function cancelTask(channel: Channel, task$: Observable<TaskHandle>, caller: Caller): void {
  const { rpc, requestTimeoutMs } = channel;
  const cancelled$ = task$.pipe(
    concatMap(({ taskId }) => rpc.request('tasks/cancel', { taskId }, { caller })),
    takeUntil(after(requestTimeoutMs)),
  );
  rpc.letFinish(lastValueFrom(cancelled$));
}
