import { concatMap, map, of, ReplaySubject, take, tap, type Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import { sessionHost } from '../connection/host.js';
import { restarted } from '../connection/restarted.js';
import { Fault } from '../model/fault.js';
import type { Connector, SessionHost } from '../model/session.js';
import type { McpConnection } from './asyncApi.js';
import { check } from './checkOptions.js';
import * as codecs from './optionCodecs.js';
import type { Server } from './server.js';

type Commands = Pick<
  McpConnection,
  'setRoots' | 'setLogLevel' | 'refresh' | 'reconnect' | 'finishAuth' | 'signOut'
>;

/** Connects anew, and emits or errors with the outcome of the first attempt. */
function reconnect(connection: Connection): Observable<unknown> {
  return restarted(connection).pipe(
    tap(({ error }) => {
      if (error) throw error;
    }),
  );
}

/** Runs a step of the connection's sign-in, and then drops the tools that were cached before it. */
function changeAccount(
  server: Server,
  step: (auth: NonNullable<Connector['auth']>, host: SessionHost) => Observable<unknown>,
): Observable<unknown> {
  const { connection, setup } = server;
  return setup.connector$.pipe(
    concatMap(({ auth }) => {
      if (!auth)
        throw new Fault(connection.name, 'config', 'has no authProvider, and so no sign-in.');
      return step(auth, sessionHost(connection, setup)).pipe(connection.limit('the sign-in'));
    }),
    concatMap(() => server.dropCache()),
  );
}

/** The members of a connection's handle that act at once. Each keeps its outcome for whoever asks. */
export function connectionCommands(
  withServer: <T>(use: (server: Server) => Observable<T>) => Observable<T>,
): Commands {
  const command = (work: (server: Server) => Observable<unknown>) => {
    const outcome = new ReplaySubject<void>(1);
    withServer(work)
      .pipe(
        take(1),
        map(() => undefined),
      )
      .subscribe(outcome);
    return outcome.asObservable();
  };

  return {
    setRoots: (roots) =>
      command(({ connection }) => {
        check(codecs.roots, roots, 'roots');
        const text = 'does not advertise roots. Give it the option `roots`, if only [].';
        if (!connection.setup.roots$) throw new Fault(connection.name, 'config', text);
        return of(connection.roots.set(roots));
      }),
    setLogLevel: (level) =>
      command(({ features }) => features.setLogLevel(check(codecs.logLevel, level, 'logLevel'))),
    refresh: () => command(({ features }) => features.refresh()),
    reconnect: () => command(({ connection }) => reconnect(connection)),
    finishAuth: (callback) =>
      command((server) =>
        changeAccount(server, (auth, host) => auth.finish(callback, host)).pipe(
          concatMap(() => reconnect(server.connection)),
        ),
      ),
    signOut: () =>
      command((server) =>
        changeAccount(server, (auth, host) => auth.signOut(host)).pipe(
          tap(() => server.connection.forgetTools()),
          // The attempt is meant to fail, and to leave the URL for the next sign-in in the status.
          concatMap(() => restarted(server.connection)),
        ),
      ),
  };
}
