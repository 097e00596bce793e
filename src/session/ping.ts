import { catchError, concatMap, merge, of, take, timer, type Observable } from 'rxjs';
import { hasCode } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Channel } from './channel.js';

const SECOND_PING_MS = 2000;

/** Whether a failed request has had a reply from the server itself, and not from a gateway in its place. */
function wasAnswered(error: unknown): boolean {
  const { status } = Fault.traitsOf(error);
  if (hasCode(error, 'protocol') || hasCode(error, 'too-large')) return true;
  return status !== undefined && status <= 501;
}

/** Emits when the server shows a sign of life. Any reply is one. */
export function ping({ rpc, check }: Channel): Observable<unknown> {
  const ask = (method: string) =>
    rpc.request(method).pipe(
      catchError((error: unknown) => check.explain(error)),
      catchError((error: unknown) => {
        if (wasAnswered(error)) return of(undefined);
        throw error;
      }),
    );
  if (rpc.isModern) return ask('server/discover');
  // Not every server or gateway knows `ping`, so silence and a failure get a second question.
  const second$ = ask('tools/list');
  return merge(
    ask('ping').pipe(catchError(() => second$)),
    timer(SECOND_PING_MS).pipe(concatMap(() => second$)),
  ).pipe(take(1));
}
