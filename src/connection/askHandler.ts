import { concat, defer, EMPTY, merge, switchMap, take, tap, type Observable } from 'rxjs';
import { messageOf } from '../model/errors.js';
import type { CallerQuestion, QuestionOrigin } from '../model/ownCalls.js';
import type { QuestionPlace, SessionCalls } from '../model/session.js';
import type { ConnectionInfo } from '../model/tool.js';
import { outsideCalls, subscribeIn } from './asyncContext.js';
import type { Connection } from './connection.js';
import { OpenRequest } from './openRequest.js';

/**
 * Puts a question that names no call to the newest call in flight, and to the next if that one ends.
 * The session's calls must all be one key's, or another user could get the question.
 */
function askAnyCall(connection: Connection, calls: SessionCalls, question: CallerQuestion) {
  const requests = connection.sent.ofUsers.filter((request) => calls.includes?.(request) ?? true);
  const askers = requests.flatMap(({ asker }) => asker ?? []).reverse();
  if (askers.length === 0) return EMPTY;
  if (askers.length === requests.length && askers.every(({ key }) => key === calls.soleKey))
    return concat(...askers.map((asker) => defer(() => asker.ask(question))));
  connection.warn(
    'A question was declined, because it names no call, and the calls of this session were not all made under one key. Give each user a client or a credential of their own for this server.',
  );
  return EMPTY;
}

/**
 * Puts a server's question to its handler. Meanwhile the connection stays awake, and the requests
 * that the question may be for do not run out of time.
 */
export function askHandler<T>(
  connection: Connection,
  kind: string,
  { caller, key, among: calls }: QuestionPlace,
  handle: (info: ConnectionInfo, origin: QuestionOrigin) => Observable<T>,
): Observable<T> {
  return defer(() => {
    const own = caller instanceof OpenRequest ? caller : undefined;
    const asker = own?.asker;
    const origin: QuestionOrigin = {
      call: own?.call?.info,
      askCaller: own
        ? asker && ((question) => asker.ask({ ...question, key }))
        : calls?.hasKeyedCalls
          ? (question) => askAnyCall(connection, calls, question)
          : undefined,
    };
    const answer$ = connection.firstInfo$.pipe(
      switchMap((info) => handle(info, origin).pipe(subscribeIn(own?.inContext ?? outsideCalls))),
      tap({
        error: (error: unknown) =>
          connection.warn(`The ${kind} handler failed: ${messageOf(error)}`),
      }),
    );
    return merge(connection.activity.held$, connection.sent.asking(own), answer$).pipe(take(1));
  });
}
