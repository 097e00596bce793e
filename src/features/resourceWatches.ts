import type { ReadResourceResult } from '@modelcontextprotocol/client';
import { EMPTY, ReplaySubject, retry, switchMap, timer } from 'rxjs';
import type { Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import { hasCode, messageOf } from '../model/errors.js';
import { backoffMs } from '../rx/backoff.js';
import { coalesce } from '../rx/coalesce.js';
import { withCapability } from './capability.js';
import { ask } from './requests.js';
import type { Session } from '../model/session.js';
import { sessionsOf } from './sessions.js';
import { sharedByKey } from '../rx/sharedByKey.js';

const RESUBSCRIBE_MS = 1000;
const MAX_RESUBSCRIBE_MS = 30_000;

/** Whether the same request may well succeed a moment later. */
const isPassing = (error: unknown) =>
  hasCode(error, 'timeout') || hasCode(error, 'interrupted') || hasCode(error, 'connect');

function watch(connection: Connection, uri: string): Observable<ReadResourceResult> {
  const patiently = <T>() =>
    retry<T>({
      resetOnSuccess: true,
      delay: (error: unknown, failures) => {
        if (!isPassing(error)) throw error;
        connection.warn(`Watching ${uri} is held up. ${messageOf(error)}`);
        return timer(backoffMs(failures, RESUBSCRIBE_MS, MAX_RESUBSCRIBE_MS));
      },
    });
  const watchOn = (session: Session) =>
    withCapability(connection.name, session, 'resources', 'subscribe')
      .watch(uri)
      .pipe(
        patiently(),
        coalesce(() => ask(connection, 'resources/read', { uri }).pipe(patiently())),
      );
  return sessionsOf(connection, `a watch of ${uri}`).pipe(
    switchMap((session) => (session ? watchOn(session) : EMPTY)),
  );
}

/** Makes the function that gives a resource's contents over time. All who watch one URI share one subscription at the server. */
export function resourceWatches(
  connection: Connection,
): (uri: string) => Observable<ReadResourceResult> {
  return sharedByKey((uri) => watch(connection, uri), { connector: () => new ReplaySubject(1) });
}
