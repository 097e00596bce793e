import { concatMap, map, of, ReplaySubject, take, tap, type Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import { sessionHost } from '../connection/host.js';
import { restarted } from '../connection/restarted.js';
import { Fault } from '../model/fault.js';
import type { Connector, SessionHost } from '../model/session.js';
import type { BeginAuthOptions } from '../model/signIn.js';
import type { McpConnection } from './asyncApi.js';
import { check } from './checkOptions.js';
import * as codecs from './optionCodecs.js';
import type { Server } from './server.js';

type Commands = Pick<
  McpConnection,
  'setRoots' | 'setLogLevel' | 'refresh' | 'reconnect' | 'beginAuth' | 'finishAuth' | 'signOut'
>;

/** Connects anew, and emits or errors with the outcome of the first attempt. */
function reconnect(connection: Connection): Observable<unknown> {
  return restarted(connection).pipe(
    tap(({ error }) => {
      if (error) throw error;
    }),
  );
}

/** Runs a step of the connection's sign-in. */
function authStep<T>(
  { connection, setup }: Server,
  step: (auth: NonNullable<Connector['auth']>, host: SessionHost) => Observable<T>,
): Observable<T> {
  return setup.connector$.pipe(
    concatMap(({ auth }) => {
      if (!auth)
        throw new Fault(connection.name, 'config', 'has no authProvider, and so no sign-in.');
      return step(auth, sessionHost(connection, setup)).pipe(connection.limit('the sign-in'));
    }),
  );
}

/** Connects anew to see whether the server refuses, and has the provider begin a sign-in if one is needed. */
function beginAuth(server: Server, options: BeginAuthOptions | undefined) {
  return restarted(server.connection).pipe(
    concatMap(({ error }) => {
      if (error && error.code !== 'unauthorized') throw error;
      const request = { listen: options?.listen, refused: error !== undefined };
      return authStep(server, (auth, host) => auth.begin(request, host));
    }),
  );
}

function finishAuth(server: Server, callback: URLSearchParams | string) {
  return authStep(server, (auth, host) => auth.finish(callback, host)).pipe(
    concatMap(() => server.dropCache()),
    concatMap(() => reconnect(server.connection)),
  );
}

function signOut(server: Server): Observable<boolean> {
  return authStep(server, (auth, host) => auth.signOut(host)).pipe(
    concatMap((wasSignedIn) =>
      server.dropCache().pipe(
        tap(() => server.connection.forgetTools()),
        // The attempt is meant to fail, and to leave the URL for the next sign-in in the status.
        concatMap(() => restarted(server.connection)),
        map(() => wasSignedIn),
      ),
    ),
  );
}

/** The members of a connection's handle that act at once. Each keeps its outcome for whoever asks. */
export function connectionCommands(
  withServer: <T>(use: (server: Server) => Observable<T>) => Observable<T>,
): Commands {
  const withOutcome = <T>(work: (server: Server) => Observable<T>) => {
    const outcome = new ReplaySubject<T>(1);
    withServer(work).pipe(take(1)).subscribe(outcome);
    return outcome.asObservable();
  };
  const command = (work: (server: Server) => Observable<unknown>): Observable<void> =>
    withOutcome((server) => work(server).pipe(map(() => undefined)));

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
    beginAuth: (options) => withOutcome((server) => beginAuth(server, options)),
    finishAuth: (callback) => command((server) => finishAuth(server, callback)),
    signOut: () => withOutcome(signOut),
  };
}
