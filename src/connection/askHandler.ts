import { defer, from, map, merge, mergeMap, skip, switchMap, take, takeUntil, tap } from 'rxjs';
import type { Observable } from 'rxjs';
import { McpClientError, messageOf } from '../model/errors.js';
import type { Caller } from '../model/session.js';
import type { CallInfo, ConnectionInfo } from '../model/tool.js';
import { outsideCalls, subscribeIn } from './asyncContext.js';
import type { Connection } from './connection.js';
import { Flight } from './flight.js';

/** Errors when all these requests have been cancelled. */
function allCancelled(flights: readonly Flight[]): Observable<never> {
  return from(flights).pipe(
    mergeMap(({ cancelled$ }) => cancelled$),
    skip(flights.length - 1),
    map(() => {
      throw new McpClientError('aborted', 'The request that this question is for was cancelled.');
    }),
  );
}

/**
 * Puts a server's question to its handler. The question pauses the deadline of its own request or,
 * where the protocol does not tell which that is, of all that the server has at this moment. It is
 * withdrawn when those are all cancelled.
 */
export function askHandler<T>(
  connection: Connection,
  kind: string,
  caller: Caller | undefined,
  handle: (info: ConnectionInfo, call: CallInfo | undefined) => Observable<T>,
): Observable<T> {
  return defer(() => {
    const { activity } = connection;
    const own = caller instanceof Flight ? caller : undefined;
    const flights = own ? [own] : activity.flights.values().filter(({ isSent }) => isSent);
    const record = own?.record;
    const call = record && { callId: record.callId, tool: record.tool, context: record.context };
    const answer$ = connection.firstInfo$.pipe(
      switchMap((info) => handle(info, call).pipe(subscribeIn(own?.inContext ?? outsideCalls))),
      tap({
        subscribe: () => flights.forEach(({ deadline }) => deadline?.pause()),
        error: (error: unknown) =>
          connection.warn(`The ${kind} handler failed: ${messageOf(error)}`),
        finalize: () => flights.forEach(({ deadline }) => deadline?.resume()),
      }),
    );
    return merge(activity.held$, answer$).pipe(take(1), takeUntil(allCancelled(flights)));
  });
}
