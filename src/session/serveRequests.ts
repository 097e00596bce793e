import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { catchError, concatMap, EMPTY, filter, finalize, identity } from 'rxjs';
import { map, mergeMap, of, takeUntil, type Observable } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { RPC } from '../model/rpcCodes.js';
import { isRecord } from '../data/values.js';
import type { Channel } from './channel.js';
import { ServerError } from './faults.js';
import type { ServerRequest } from './inbox.js';
import { answer } from './questions.js';

/** How many of a server's requests may be open at once. */
export const MAX_OPEN_QUESTIONS = 1000;
const RELATED_TASK = 'io.modelcontextprotocol/related-task';

/** The answer to a question of a legacy task has to name that task too. */
function withTask(result: object, { params: { _meta } }: ServerRequest): object {
  const task = isRecord(_meta) && _meta[RELATED_TASK];
  if (!task) return result;
  return { ...result, _meta: { ...(result as { _meta?: object })._meta, [RELATED_TASK]: task } };
}

function serve(channel: Channel, request: ServerRequest): Observable<unknown> {
  const { rpc, inbox, host, check } = channel;
  const { id, caller } = request;
  const cancelled$ = inbox.notifications.pipe(
    filter(({ method, params }) => method === 'notifications/cancelled' && params.requestId === id),
  );
  const outcome$ = answer(channel, request, caller).pipe(
    rpc.tracer?.received(request) ?? identity,
    map((result) => ({ result: withTask(result, request) })),
    catchError((cause: unknown) => {
      const code = cause instanceof ServerError ? cause.code : RPC.internalError;
      return of({ error: { code, message: messageOf(cause) } });
    }),
    takeUntil(cancelled$),
  );
  return outcome$.pipe(
    concatMap((outcome) =>
      rpc.send({ jsonrpc: '2.0', id, ...outcome } as JSONRPCMessage, { caller }),
    ),
    catchError((error: unknown) => check.explain(error)),
    catchError((error: unknown) => {
      if (!rpc.broken) host.warnOnce(`An answer did not reach the server. ${messageOf(error)}`);
      return EMPTY;
    }),
  );
}

/** Answers a legacy server's requests for as long as it is subscribed. A modern server asks in its results. */
export function serveRequests(channel: Channel): Observable<unknown> {
  let open = 0;
  return channel.inbox.requests.pipe(
    mergeMap((request) => {
      if (channel.rpc.isModern) return EMPTY;
      if (open === MAX_OPEN_QUESTIONS) {
        channel.host.warnOnce(`The server has ${open} requests open. Further ones are ignored.`);
        return EMPTY;
      }
      open++;
      return serve(channel, request).pipe(finalize(() => open--));
    }),
  );
}
