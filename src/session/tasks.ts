import { ProtocolError } from '@modelcontextprotocol/client';
import type { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import {
  catchError,
  concat,
  concatMap,
  defer,
  filter,
  from,
  ignoreElements,
  map,
  mergeMap,
  of,
  repeat,
  takeWhile,
  tap,
  timer,
} from 'rxjs';
import type { Observable } from 'rxjs';
import { Fault } from '../core/fault.js';
import type { WireCall } from '../core/session.js';
import type { CallEvent } from '../core/tool.js';
import { answerInTask } from './answers.js';
import { ask, type Channel, type SdkOptions } from './channel.js';
import { toToolResult } from './toolResult.js';

type Task = Awaited<ReturnType<TasksClientExtension['get']>>;

const DEFAULT_POLL_MS = 1000;
const MIN_POLL_MS = 10;

/**
 * Follows a task to its result. Each poll that finds it unfinished is a progress event, which keeps
 * the call's deadline from passing. Unsubscribing cancels the task.
 */
export function followTask(
  channel: Channel,
  tasks: TasksClientExtension,
  taskId: string,
  call: WireCall,
): Observable<CallEvent> {
  const { faults, host, requestTimeoutMs } = channel;
  const send = <T>(what: string, request: (options: SdkOptions) => Promise<T>) =>
    ask(channel, what, request, { context: call.context });
  const answered = new Set<string>();
  let pollMs = DEFAULT_POLL_MS;
  let finished = false;

  const answerInputs = (task: Task) =>
    from(task.status === 'input_required' ? Object.entries(task.inputRequests) : []).pipe(
      // A server may list a request again until it has taken the answer in.
      filter(([key]) => !answered.has(key)),
      tap(([key]) => answered.add(key)),
      mergeMap(([key, request]) =>
        answerInTask(request, host.answers).pipe(map((answer) => ({ [key]: answer }))),
      ),
      concatMap((answers) =>
        send('tasks/update', (options) => tasks.update(taskId, answers, options)),
      ),
      ignoreElements(),
    );

  const toEvent = (task: Task, poll: number): CallEvent => {
    finished = task.status !== 'working' && task.status !== 'input_required';
    pollMs = task.pollIntervalMs ?? pollMs;
    if (task.status === 'completed')
      return { type: 'result', result: toToolResult(task.result, faults) };
    if (task.status === 'failed')
      throw ProtocolError.fromError(task.error.code, task.error.message, task.error.data);
    if (task.status === 'cancelled')
      throw faults.make('interrupted', 'cancelled the task of this call.');
    const message = task.statusMessage && { message: faults.secrets.redact(task.statusMessage) };
    return {
      type: 'progress',
      progress: poll + 1,
      progressToken: call.meta.progressToken,
      ...message,
    };
  };

  let polls = 0;
  return send('tasks/get', (options) => tasks.get(taskId, options)).pipe(
    concatMap((task) =>
      concat(
        of(toEvent(task, polls++)),
        defer(() => answerInputs(task)),
      ),
    ),
    repeat({ delay: () => timer(Math.max(MIN_POLL_MS, Math.min(pollMs, requestTimeoutMs / 2))) }),
    takeWhile((event) => event.type !== 'result', true),
    catchError((error: unknown) => {
      // A poll that did not run says nothing of the task, which did start.
      throw Fault.traitsOf(error).notRun
        ? faults.interrupted(error as Fault)
        : faults.translate(error, 'a task');
    }),
    tap({
      finalize: () => {
        if (finished) return;
        send('tasks/cancel', (options) =>
          tasks.cancel(taskId, { ...options, timeout: requestTimeoutMs }),
        ).subscribe({ error: () => undefined });
      },
    }),
  );
}
