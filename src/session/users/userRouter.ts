import { catchError, concatMap, defer, map, Observable, of, tap, type Subscription } from 'rxjs';
import { hasCode } from '../../model/errors.js';
import { Fault } from '../../model/fault.js';
import type { Caller, Session } from '../../model/session.js';
import type { CallerHeaders } from './callerHeaders.js';
import type { Identity } from './identity.js';
import type { UserSession } from './userSession.js';
import type { UserSessions } from './userSessions.js';

/** Makes a request in a session. `user` is absent for the connection's own. */
type Run<T> = (session: Session, user?: UserSession) => Observable<T>;

/** The connection's own session. */
export interface OwnSession {
  readonly session: Session;
  /** The key of the credential that it was opened with. */
  readonly key: string | undefined;
  /** Picks the requests that go to it whatever their headers. */
  takes(caller: Caller): boolean;
}

/** A failure on the way to a session. Only a server that cannot be reached is worth waiting for. */
function unsent(error: unknown): never {
  if (!(error instanceof Fault)) throw error;
  const { notRun, once } = Fault.traitsOf(error);
  throw error.with({ unsent: true, notRun: notRun && !once, once: undefined });
}

const inContextOf =
  <T>({ inContext }: Caller) =>
  (source: Observable<T>) =>
    new Observable<T>((subscriber) => inContext(() => source.subscribe(subscriber)));

/** Takes each request to the session of its caller's credential. */
export class UserRouter {
  /** Found once for each request, so that all its messages go one way even if its token changes meanwhile. */
  readonly #identities = new WeakMap<Caller, Identity>();
  readonly #used = new WeakMap<Caller, Session>();

  constructor(
    private readonly own: OwnSession,
    private readonly users: UserSessions,
    private readonly headers: CallerHeaders,
  ) {}

  /** The session that a request has last been in. */
  usedBy(caller: Caller): Session | undefined {
    return this.#used.get(caller);
  }

  /** Runs a request in its caller's session, which is kept until `life` ends. */
  send<T>(caller: Caller, run: Run<T>, life = caller.life): Observable<T> {
    return defer(() => this.#find(caller, life)).pipe(
      catchError(unsent),
      concatMap(({ session, user }) => {
        this.#used.set(caller, session);
        // A handshake ends in the async context of whoever began it.
        const answer$ = defer(() => run(session, user)).pipe(inContextOf(caller));
        if (!user) return answer$;
        let isAnswered = false;
        return answer$.pipe(
          tap({
            next: (value) => (isAnswered = (value as { type?: unknown })?.type !== 'progress'),
            unsubscribe: () => isAnswered || user.doubt(),
          }),
          catchError((error: unknown) => this.#afterRefusal(error, user, caller)),
        );
      }),
    );
  }

  #find(caller: Caller, life: Subscription): Observable<{ session: Session; user?: UserSession }> {
    const { own, users } = this;
    if (own.takes(caller)) return of({ session: own.session });
    const known = this.#identities.get(caller);
    const identify = () =>
      this.headers.identify(caller, (key) => key === own.key || users.has(key));
    return (known ? of(known) : defer(identify)).pipe(
      concatMap((identity) => {
        this.#identities.set(caller, identity);
        if (identity.key === own.key) return of({ session: own.session });
        const user = users.hold(identity, caller, life);
        return user.opened$.pipe(map((session) => ({ session, user })));
      }),
    );
  }

  /**
   * Fails with a request's error. A refusal proves that its session was forgotten, and so that it may be sent
   * again, only if the first new handshake succeeds: a proxy whose server has crashed refuses in the same way.
   * The new session must also take the harmless request, or this credential may never have been allowed that.
   */
  #afterRefusal(error: unknown, lost: UserSession, caller: Caller): Observable<never> {
    if (!(error instanceof Fault) || Fault.traitsOf(error).once !== 'session') throw error;
    const renew = () => lost.successor ?? this.users.hold(lost.identity, caller, caller.life);
    return defer(() => renew().proved$).pipe(
      catchError((why: unknown) => {
        const unproved = { notRun: false, once: undefined };
        if (error.code === 'unauthorized' && hasCode(why, 'unauthorized'))
          throw error.with(unproved);
        const note = ' The server then took no new session, so the request was not sent again.';
        throw error.with(unproved, 'interrupted', note);
      }),
      map(() => {
        throw error;
      }),
    );
  }
}
