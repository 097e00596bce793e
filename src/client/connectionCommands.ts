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
import type { Entry } from './entry.js';
import { refresh, setLogLevel } from '../features/requests.js';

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
  { connection, setup }: Entry,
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
function beginAuth(entry: Entry, options: BeginAuthOptions | undefined) {
  return restarted(entry.connection).pipe(
    concatMap(({ error }) => {
      if (error && error.code !== 'unauthorized') throw error;
      const request = { listen: options?.listen, refused: error !== undefined };
      return authStep(entry, (auth, host) => auth.begin(request, host));
    }),
  );
}

function finishAuth(entry: Entry, callback: URLSearchParams | string) {
  return authStep(entry, (auth, host) => auth.finish(callback, host)).pipe(
    concatMap(() => entry.finder.dropCache()),
    concatMap(() => reconnect(entry.connection)),
  );
}

function signOut(entry: Entry): Observable<boolean> {
  const { connection } = entry;
  return authStep(entry, (auth, host) => auth.signOut(host)).pipe(
    concatMap((wasSignedIn) =>
      entry.finder.dropCache().pipe(
        tap(() => connection.forgetTools()),
        // The attempt is meant to fail, and to leave the URL for the next sign-in in the status.
        // Where nothing has changed for an unstarted connection, it would only register a client.
        concatMap(() =>
          wasSignedIn || connection.snapshot.starts > 0 ? restarted(connection) : of(0),
        ),
        map(() => wasSignedIn),
      ),
    ),
  );
}

/** The members of a connection's handle that act at once. Each keeps its outcome for whoever asks. */
export function connectionCommands(
  withEntry: <T>(use: (entry: Entry) => Observable<T>) => Observable<T>,
): Commands {
  const withOutcome = <T>(work: (entry: Entry) => Observable<T>) => {
    const outcome = new ReplaySubject<T>(1);
    withEntry(work).pipe(take(1)).subscribe(outcome);
    return outcome.asObservable();
  };
  const command = (work: (entry: Entry) => Observable<unknown>): Observable<void> =>
    withOutcome((entry) => work(entry).pipe(map(() => undefined)));

  return {
    setRoots: (roots) =>
      command(({ connection }) => {
        check(codecs.roots, roots, 'roots');
        const text = 'does not advertise roots. Give it the option `roots`, if only [].';
        if (!connection.setup.roots$) throw new Fault(connection.name, 'config', text);
        return of(connection.roots.set(roots));
      }),
    setLogLevel: (level) =>
      command(({ connection }) =>
        setLogLevel(connection, check(codecs.logLevel, level, 'logLevel')),
      ),
    refresh: () => command(({ connection }) => refresh(connection)),
    reconnect: () => command(({ connection }) => reconnect(connection)),
    beginAuth: (options) => withOutcome((entry) => beginAuth(entry, options)),
    finishAuth: (callback) => command((entry) => finishAuth(entry, callback)),
    signOut: () => withOutcome(signOut),
  };
}
