import { defer, type Observable } from 'rxjs';
import { abortOn } from '../rx/abortOn.js';
import type { Caller, Session } from '../model/session.js';
import type { RequestOptions } from '../model/tool.js';
import type { Connection } from './connection.js';
import { Flight } from './flight.js';
import { resendIfNotRun } from './resendIfNotRun.js';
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
    const flight = new Flight(connection, what, options);
    return wake(connection).pipe(
      send(flight, (session) => run(session, flight)),
      resendIfNotRun(flight),
      withinDeadline(flight),
    );
  }).pipe(abortOn(options.signal, connection.name));
}
