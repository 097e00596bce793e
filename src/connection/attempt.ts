import type { LoggingLevel } from '@modelcontextprotocol/client';
import { catchError, concat, NEVER, filter, ignoreElements, map, of, race } from 'rxjs';
import { tap, type Observable } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Connector, Session } from '../model/session.js';
import { whenSettled } from '../rx/single.js';
import { together } from '../rx/standing.js';
import { afterSilence } from '../rx/time.js';
import type { Connection } from './connection.js';
import { sessionHost } from './host.js';
import { openLease, type Lease } from './lease.js';
import { liveList } from './liveList.js';
import { liveness } from './liveness.js';
import type { Setup } from './setup.js';
import type { Step } from './snapshot.js';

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
function serve(connection: Connection, setup: Setup, lease: Lease): Observable<Step> {
  const { session } = lease;
  const level = session.initializeResult.capabilities.logging && connection.logLevel;
  const tools$ = liveList(lease, 'tools', connection).pipe(
    filter(Boolean),
    map((listed): Step => {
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
      : NEVER;
  return together<Step>(
    session.lost$,
    liveness(lease, setup.reconnect.livenessMs),
    announceRoots$,
    level ? concat(restoreLevel(connection, session, level), tools$) : tools$,
  );
}

function tooSlow(name: string, ms: number): Observable<never> {
  return afterSilence(ms).pipe(
    map(() => {
      const advice = 'Check that it is an MCP server, or raise requestTimeoutMs.';
      throw new Fault(name, 'timeout', `did not finish the handshake within ${ms} ms. ${advice}`);
    }),
  );
}

/** One attempt to connect. It emits while the server is up, and errors when it is not. */
export function attempt(connection: Connection, setup: Setup): Observable<Step> {
  const host = sessionHost(connection, setup);
  const open = (connector: Connector) =>
    race(
      openLease(connector, host, ({ initializeResult }) => connection.describe(initializeResult)),
      tooSlow(connection.name, setup.requestTimeoutMs),
    );
  return setup.connector$.pipe(
    whenSettled(open),
    whenSettled((lease) => serve(connection, setup, lease)),
  );
}
