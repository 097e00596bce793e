import { catchError, defer, type Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import { OpenRequest } from '../connection/openRequest.js';
import { Fault } from '../model/fault.js';
import type { Caller, Session } from '../model/session.js';
import type { RequestOptions } from '../model/tool.js';
import { abortOn } from '../rx/abortOn.js';
import { NotRun, resendIfNotRun } from './resendIfNotRun.js';
import { send } from './send.js';
import { wake } from './wake.js';
import { withinDeadline } from './withinDeadline.js';

/** The path of any request but a tool call. It waits for a server that is not ready, within its deadline. */
export function request<T>(
  connection: Connection,
  what: string,
  run: (session: Session, caller: Caller) => Observable<T>,
  options: RequestOptions = {},
): Observable<T> {
  return defer(() => {
    const open = new OpenRequest(connection, what, options);
    const sendOnce = () =>
      wake(connection).pipe(
        send(connection, open, (lease) => {
          const { failures } = connection.snapshot;
          if (open.asker) lease.noteCallUnder(open.asker.key);
          return run(lease.session, open).pipe(
            catchError((error: unknown) => {
              if (!Fault.traitsOf(error).notRun) throw error;
              throw new NotRun(error as Fault, { lease, failures, from: undefined });
            }),
          );
        }),
      );
    return sendOnce().pipe(resendIfNotRun(connection, sendOnce), withinDeadline(connection, open));
  }).pipe(abortOn(options.signal, connection.name));
}
