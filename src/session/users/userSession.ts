import { catchError, EMPTY, exhaustMap, ignoreElements, map, merge, of, race } from 'rxjs';
import { ReplaySubject, shareReplay, Subject, Subscription, switchMap, tap } from 'rxjs';
import type { Observable } from 'rxjs';
import type { Caller, Session, SessionCalls, SessionHost } from '../../model/session.js';
import { afterSilence } from '../../rx/time.js';
import type { LinkUser } from '../../transports/link.js';
import type { Faults } from '../faults.js';
import type { Asking, CallerHeaders } from './callerHeaders.js';
import type { Identity } from './identity.js';
import type { QuestionPlace } from '../../model/session.js';

/** What all users' sessions of one connection are made with. */
export interface UserSetup {
  readonly host: SessionHost;
  readonly headers: CallerHeaders;
  readonly faults: Faults;
  readonly requestTimeoutMs: number;
  /** Emits a session that is ready for requests. It ends with `life`. */
  open(host: SessionHost, user: LinkUser, life: Subscription): Observable<Session>;
}

/** One credential's session, from its handshake to its end. */
export class UserSession implements SessionCalls {
  /** The requests that use it at this moment. */
  readonly callers = new Set<Caller>();
  /** Present once the handshake has succeeded. */
  session: Session | undefined;
  /** Whether it takes no new request. Those in flight meet their own fate. */
  isLost = false;
  /** The first session that was opened for its credential after it was lost. */
  successor: UserSession | undefined;
  readonly #opened = new ReplaySubject<Session>(1);
  readonly #doubts = new Subject<void>();
  readonly #life = new Subscription();
  /** The keys that its calls were made under, with `undefined` for a call without one. Two are enough to know. */
  readonly #keys = new Set<string | undefined>();
  /** Whom the session's own requests are made for: the handshake, the standing stream and the end. */
  #latest: Asking | undefined;

  /** Emits the session and completes, or fails as its handshake has. */
  readonly opened$: Observable<Session> = this.#opened;
  /** Emits once the session has answered the harmless request, which its predecessor was refused. */
  readonly proved$: Observable<unknown> = this.#opened.pipe(
    switchMap((session) =>
      session.initializeResult.capabilities.tools
        ? session.page('tools', undefined).pipe(map(() => undefined))
        : of(undefined),
    ),
    shareReplay({ bufferSize: 1, refCount: true }),
  );

  constructor(
    readonly identity: Identity,
    private readonly setup: UserSetup,
  ) {}

  get soleKey(): string | undefined {
    return this.#keys.size === 1 ? [...this.#keys][0] : undefined;
  }

  get hasKeyedCalls(): boolean {
    return [...this.#keys].some((key) => key !== undefined);
  }

  includes(caller: Caller): boolean {
    return this.callers.has(caller);
  }

  enter(caller: Caller): void {
    this.callers.add(caller);
    this.#latest = { context: caller.context, inContext: caller.inContext };
  }

  noteCallUnder(key: string | undefined): void {
    if (this.#keys.size < 2) this.#keys.add(key);
  }

  /** Has the link checked, since a request has got no answer. */
  doubt(): void {
    this.#doubts.next();
  }

  /** Begins the handshake. `onLost` is called if that fails, or if the session is lost later. */
  open(onLost: () => void): void {
    const { faults, requestTimeoutMs } = this.setup;
    const tooSlow$ = afterSilence(requestTimeoutMs).pipe(
      map(() => {
        throw faults.make('timeout', `did not finish a handshake within ${requestTimeoutMs} ms.`);
      }),
    );
    const session$ = race(this.setup.open(this.#host(), this.#user(), this.#life), tooSlow$);
    const lose = (why: unknown) => {
      this.isLost = true;
      this.#opened.error(why);
      onLost();
    };
    this.#life.add(
      session$.pipe(switchMap((session) => this.#serve(session))).subscribe({ error: lose }),
    );
  }

  end(): void {
    this.isLost = true;
    this.#life.unsubscribe();
    this.#opened.error(this.setup.faults.make('connect', 'was closed.'));
  }

  #serve(session: Session): Observable<never> {
    this.session = session;
    this.#opened.next(session);
    this.#opened.complete();
    const checks$ = this.#doubts.pipe(exhaustMap(() => this.#check(session)));
    return merge(session.lost$, checks$.pipe(ignoreElements()));
  }

  /** Gives up a link that stays silent after a ping, unless it may be busy with a request. */
  #check({ liveness }: Session): Observable<unknown> {
    if (!liveness) return EMPTY;
    const { faults, requestTimeoutMs } = this.setup;
    const before = liveness.received();
    const giveUp = () => {
      if (liveness.received() === before && this.callers.size === 0)
        liveness.giveUp(faults.make('connect', 'has gone silent.'));
    };
    const alive$ = liveness.ping().pipe(catchError(() => of(undefined)));
    return race(alive$, afterSilence(requestTimeoutMs).pipe(tap(giveUp)));
  }

  #user(): LinkUser {
    const { headers } = this.setup;
    const { key, steady } = this.identity;
    return {
      credential: key,
      // By now the function may give that context another user's credential, which must not enter this session.
      headers: async (caller, request) =>
        caller
          ? headers.toSend(caller)
          : { ...(await headers.read(this.#latest, request)), ...steady },
    };
  }

  /** A question that names no call is this user's, and for their request if there is only one. */
  #host(): SessionHost {
    const { host } = this.setup;
    const { sampling, elicitation } = host.answers;
    const sole = () =>
      this.callers.size === 1 && this.#keys.size < 2 ? [...this.callers][0] : undefined;
    const inSession = (place: QuestionPlace) => ({
      ...place,
      caller: place.caller ?? sole(),
      among: this,
    });
    const answers: SessionHost['answers'] = {
      ...host.answers,
      sampling: sampling && ((params, place) => sampling(params, inSession(place))),
      elicitation: elicitation && ((params, place) => elicitation(params, inSession(place))),
    };
    return { ...host, answers };
  }
}
