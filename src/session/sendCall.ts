import { catchError, Observable, of, throwError, type MonoTypeOperatorFunction } from 'rxjs';
import { Fault } from '../model/fault.js';
import { RPC } from '../model/rpcCodes.js';
import type { WireCall } from '../model/session.js';
import { whenSettled } from '../rx/single.js';
import type { CallEvent } from '../model/tool.js';
import { isRecord } from '../data/values.js';
import { argumentHeaders } from '../transports/http/protocolHeaders.js';
import type { Channel, Fields } from './channel.js';
import { forUsers } from './forUsers.js';
import { withInputRounds } from './inputRounds.js';
import { readToolResult } from './results.js';
import { followTask } from './tasks.js';
import { visitsIn, visitUrls } from './visitUrls.js';

/** How long a legacy server is asked to keep a task. */
const TASK_TTL_MS = 3_600_000;

/** Fails with a call's error, marked as not run where there is proof of that. */
function explainRefusal(channel: Channel, error: unknown, call: WireCall): Observable<never> {
  const { rpc, check } = channel;
  const { rpcCode } = Fault.traitsOf(error);
  if (rpcCode === RPC.headerMismatch && rpc.isModern)
    return throwError(() => (error as Fault).with({ notRun: true, once: 'headers' }));
  if (rpcCode !== RPC.visitRequired) return check.explain(error, true);
  return forUsers(error).pipe(
    catchError((refusal: unknown) => {
      const visits = call.hasVisited ? [] : visitsIn(channel, refusal as Fault);
      if (visits.length === 0) throw refusal;
      return visitUrls(channel, refusal as Fault, visits, call.caller);
    }),
  );
}

/** Adds a call's progress notifications to its events. */
function withProgress({ inbox }: Channel, { meta }: WireCall): MonoTypeOperatorFunction<CallEvent> {
  return (events$) =>
    new Observable((subscriber) => {
      inbox.progress.set(meta.progressToken, (event) => subscriber.next(event));
      subscriber.add(() => inbox.progress.delete(meta.progressToken));
      return events$.subscribe(subscriber);
    });
}

/** A tool call on the wire, in either era, with its rounds of input and its task. */
export function sendCall(channel: Channel, call: WireCall): Observable<CallEvent> {
  const { rpc } = channel;
  const { tool, args, meta, caller, confirm } = call;
  const params: Fields = { name: tool.name, arguments: args, _meta: meta };
  const asTask = !rpc.isModern && tool.execution?.taskSupport === 'required';
  if (asTask) params.task = { ttl: TASK_TTL_MS };
  const mirrors = rpc.isModern && rpc.link.streamPerRequest;
  const headers = mirrors ? argumentHeaders(tool, args) : undefined;

  const conclude = (raw: Fields): Observable<CallEvent> => {
    const task = asTask ? raw.task : rpc.isModern && raw.resultType === 'task' && raw;
    if (isRecord(task)) return followTask(channel, task.taskId, call).pipe(catchError(forUsers));
    return of({ type: 'result', result: readToolResult(channel, raw) });
  };
  return withInputRounds(channel, 'tools/call', params, { caller, confirm, headers }).pipe(
    whenSettled(conclude, (error) =>
      explainRefusal(channel, error, call).pipe(catchError(forUsers)),
    ),
    withProgress(channel, call),
  );
}
