import type { LoggingLevel } from '@modelcontextprotocol/client';
import { catchError, concat, defer, EMPTY, filter, ignoreElements, map, merge, of } from 'rxjs';
import { race, switchMap, tap, type Observable } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Connector, Session } from '../model/session.js';
import { backoffMs } from '../rx/backoff.js';
import { afterSilence } from '../rx/time.js';
import type { Connection } from './connection.js';
import { sessionHost } from './host.js';
import { openLease, type Lease } from './lease.js';
import { liveList } from './liveList.js';
import { liveness } from './liveness.js';
import type { Setup } from './setup.js';
import type { Transition } from './snapshot.js';

/** The most that doubling gives a program to start in. */
const MAX_START_MS = 600_000;

function restoreLevel(connection: Connection, session: Session, level: LoggingLevel) {
  return session.setLogLevel(level).pipe(
    connection.limit('the log level'),
    catchError((error: unknown) =>
      of(connection.warn(`The log level could not be set. ${messageOf(error)}`)),
    ),
    ignoreElements(),
  );
}

/** Emits the session's tools for as long as it is well. */
function serve(connection: Connection, setup: Setup, lease: Lease): Observable<Transition> {
  const { session } = lease;
  const level = session.initializeResult.capabilities.logging && connection.logLevel;
  const tools$ = liveList(lease, 'tools', connection).pipe(
    filter(Boolean),
    map((listed): Transition => {
      const tools = connection.limitNames(setup.select(listed, connection.warn));
      return { type: 'up', lease, tools };
    }),
  );
  const announceRoots$ =
    setup.roots$ && setup.rootChangeNotification
      ? connection.roots.changes$.pipe(
          tap(() => session.rootsChanged()),
          ignoreElements(),
        )
      : EMPTY;
  return merge(
    session.lost$,
    liveness(lease, setup.reconnect.livenessMs),
    announceRoots$,
    level ? concat(restoreLevel(connection, session, level), tools$) : tools$,
  );
}

/**
 * One attempt to connect for each subscription. It emits while the server is up, and errors when it is not.
 *
 * @remarks
 * A program that is alive but not yet listening, as on a first `npx -y`, would never come up if each
 * attempt gave it the same time. So it gets twice as long after each attempt that ran out.
 */
export function connectOnce(connection: Connection, setup: Setup): Observable<Transition> {
  const { requestTimeoutMs, startsProgram } = setup;
  let slowStarts = 0;
  const tooSlow$ = defer(() => {
    const ms = backoffMs(
      slowStarts + 1,
      requestTimeoutMs,
      Math.max(requestTimeoutMs, MAX_START_MS),
    );
    return afterSilence(ms).pipe(
      map(() => {
        if (startsProgram) slowStarts++;
        const text = `did not finish the handshake within ${ms} ms. Check that it is an MCP server, or raise requestTimeoutMs.`;
        throw new Fault(connection.name, 'timeout', text);
      }),
    );
  });
  const open = (connector: Connector) => {
    let opened: Lease | undefined;
    const host = sessionHost(connection, setup, () => opened);
    const lease$ = openLease(connector, host, (session) =>
      connection.describe(session.initializeResult),
    );
    return race(lease$, tooSlow$).pipe(
      switchMap((lease) => serve(connection, setup, (opened = lease))),
    );
  };
  return setup.connector$.pipe(switchMap(open));
}
