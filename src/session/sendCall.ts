import { catchError, EMPTY, map, ReplaySubject, share, tap, throwError } from 'rxjs';
import type { MonoTypeOperatorFunction, Observable } from 'rxjs';
import { isRecord } from '../data/values.js';
import { hasCode } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { RPC } from '../model/rpcCodes.js';
import type { Caller, ToolReply, ToolRequest } from '../model/session.js';
import type { CallProgress } from '../model/tool.js';
import { argumentHeaders } from '../transports/http/protocolHeaders.js';
import type { Channel } from './channel.js';
import { ServerError } from './faults.js';
import type { Fields } from './fields.js';
import { forUsers } from './forUsers.js';
import { roundIn, roundParams } from './inputRounds.js';
import { withProgress } from './progress.js';
import { readToolResult } from './results.js';
import { cancelTask, taskHandle } from './tasks.js';
import { visitsIn, visitUrls } from './visitUrls.js';

/** How long a legacy server is asked to keep a task. */
const TASK_TTL_MS = 3_600_000;
/** The SDK's servers give that time to `setTimeout`, which takes a longer one as none. */
const MAX_TASK_TTL_MS = 2 ** 31 - 1;

/** How the SDK's servers refuse a `requestState` that has expired. */
function isStaleState({ cause }: Fault): boolean {
  const isInvalid = cause instanceof ServerError && cause.code === RPC.invalidParams;
  return isInvalid && isRecord(cause.data) && cause.data.reason === 'invalid_request_state';
}

/** Fails with a call's error, marked as not run where there is proof of that. */
function explainRefusal(channel: Channel, error: unknown, request: ToolRequest): Observable<never> {
  const { rpc, check } = channel;
  const { rpcCode } = Fault.traitsOf(error);
  const refusal = error as Fault;
  if (rpcCode === RPC.headerMismatch && rpc.isModern)
    return throwError(() => refusal.with({ notRun: true, once: 'headers' }));
  if (request.round && isStaleState(refusal)) {
    const note = ' Its question was answered too late. Call the tool again.';
    return throwError(() => refusal.with({ staleState: true }, 'protocol', note));
  }
  if (rpcCode !== RPC.visitRequired) return check.explain(error, true);
  return forUsers(error).pipe(
    catchError(() => {
      const visits = request.hasVisited ? [] : visitsIn(channel, refusal);
      if (visits.length === 0) throw refusal;
      return visitUrls(channel, refusal, visits, request.caller);
    }),
  );
}

/** A request that makes a legacy task cannot be cancelled. If it is given up, its task is cancelled as soon as it is known. */
function cancellingTask(channel: Channel, caller: Caller): MonoTypeOperatorFunction<Fields> {
  return (reply$) => {
    const kept$ = reply$.pipe(
      share({ connector: () => new ReplaySubject(1), resetOnRefCountZero: false }),
    );
    const task$ = kept$.pipe(
      map(({ task }) => taskHandle(channel, Object(task) as Fields)),
      catchError(() => EMPTY),
    );
    let isAnswered = false;
    return kept$.pipe(
      tap({
        next: () => (isAnswered = true),
        unsubscribe: () => isAnswered || cancelTask(channel, task$, caller),
      }),
    );
  };
}

function replyIn(channel: Channel, raw: Fields, request: ToolRequest, asTask: boolean): ToolReply {
  const task = asTask ? raw.task : channel.rpc.isModern && raw.resultType === 'task' && raw;
  if (isRecord(task)) return taskHandle(channel, task);
  const asked = { method: 'tools/call', params: { name: request.definition.name } };
  const round = roundIn(channel, raw, asked, request.round);
  return round ?? { type: 'result', result: readToolResult(channel, raw) };
}

/**
 * One `tools/call` request on the wire, in either protocol version.
 *
 * @param offersTasks - Whether a legacy server has declared that it runs calls as tasks.
 */
export function sendCall(
  channel: Channel,
  request: ToolRequest,
  offersTasks: boolean,
): Observable<CallProgress | ToolReply> {
  const { rpc, inbox, faults } = channel;
  const { definition, args, meta, caller, round, taskTtlMs = 0 } = request;
  const params: Fields = { name: definition.name, arguments: args, _meta: meta };
  if (round) Object.assign(params, roundParams(round));
  const asTask = !rpc.isModern && offersTasks && definition.execution?.taskSupport === 'required';
  if (asTask)
    params.task = { ttl: Math.min(Math.max(Math.ceil(taskTtlMs), TASK_TTL_MS), MAX_TASK_TTL_MS) };
  const mirrors = rpc.isModern && rpc.link.streamPerRequest;
  const headers = mirrors ? argumentHeaders(definition, args) : undefined;

  // Progress or a question shows that the tool has begun, whatever refusal follows.
  let hasProgressed = false;
  const hasBegun = () => hasProgressed || inbox.questioned.has(caller);
  const begun = (cause?: unknown) =>
    faults.make('interrupted', `refused "${definition.name}" after it had begun.`, { cause });
  const confirm = () => {
    if (hasBegun() || caller.life.closed) throw begun();
    request.confirm();
  };

  const sent$ = rpc.request('tools/call', params, { caller, confirm, headers });
  return (asTask ? sent$.pipe(cancellingTask(channel, caller)) : sent$).pipe(
    catchError((error: unknown) =>
      explainRefusal(channel, error, {
        ...request,
        hasVisited: request.hasVisited || hasBegun(),
      }).pipe(
        catchError((refusal: unknown) => {
          const isUnrun = Fault.traitsOf(refusal).notRun ?? hasCode(refusal, 'unauthorized');
          return forUsers(isUnrun && hasBegun() ? begun(refusal) : refusal);
        }),
      ),
    ),
    map((raw) => replyIn(channel, raw, request, asTask)),
    withProgress(channel, meta.progressToken, () => (hasProgressed = true)),
  );
}
