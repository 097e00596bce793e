import type { LoggingLevel } from '@modelcontextprotocol/client';
import { catchError, concat, EMPTY, ignoreElements, merge, of, Subject } from 'rxjs';
import { Subscription, switchMap, takeUntil, tap, type Observable } from 'rxjs';
import type { ListCapability, Session } from '../../model/session.js';
import { after } from '../../rx/time.js';
import type { UserSetup } from './userSession.js';
import { UserSessions } from './userSessions.js';

/** A step that a session can do without. If the server refuses the user, the request itself will show it. */
export const optional = (step$: Observable<unknown>) =>
  step$.pipe(
    ignoreElements(),
    catchError(() => EMPTY),
  );

/** The users' sessions that go with a connection's own, and what they all have in common. */
export class UserGroup {
  readonly sessions: UserSessions;
  /** Ends, with all the sessions, when the last hold does. */
  readonly life = new Subscription(() => this.sessions.close());
  readonly #changes = new Subject<ListCapability>();
  readonly #lost = new Subject<never>();
  readonly #signInId: string | undefined;
  readonly #version: string;
  #logLevel: LoggingLevel | undefined;
  #holds = 0;

  /** Emits the changes of lists that any user is told of. */
  readonly changes$: Observable<ListCapability> = this.#changes;
  /** Errors if a user's link is the first to see a new sign-in, which ends all sessions. */
  readonly lost$: Observable<never> = this.#lost;

  constructor(
    { signInId, initializeResult }: Session,
    readonly setup: UserSetup,
  ) {
    this.#signInId = signInId;
    this.#version = initializeResult.protocolVersion;
    const signedIn = (id: string | undefined) => {
      if (id === undefined || id === signInId) return;
      this.#lost.error(setup.faults.make('connect', 'has a new sign-in.', { expired: true }));
    };
    this.sessions = new UserSessions({
      ...setup,
      open: (host, user, life) =>
        setup.open(host, { ...user, signedIn }, life).pipe(
          tap((session) => this.#hearChanges(session, life)),
          switchMap((session) => this.#withLogLevel(session)),
        ),
    });
  }

  /** Whether it may go on with a later session of the connection. */
  suits({ signInId, initializeResult }: Session): boolean {
    return signInId === this.#signInId && initializeResult.protocolVersion === this.#version;
  }

  /** Keeps the group until `life` ends. */
  holdFor(life: Subscription): void {
    this.#holds++;
    life.add(() => --this.#holds === 0 && this.life.unsubscribe());
  }

  /** Sets the level of the open sessions, in the background, and of those to come. */
  setLogLevel(level: LoggingLevel): void {
    this.#logLevel = level;
    const all$ = merge(...this.sessions.open.map((each) => optional(each.setLogLevel(level))));
    this.life.add(all$.pipe(takeUntil(after(this.setup.requestTimeoutMs))).subscribe());
  }

  #hearChanges({ changes$ }: Session, life: Subscription): void {
    life.add(changes$.subscribe((list) => this.#changes.next(list)));
  }

  #withLogLevel(session: Session): Observable<Session> {
    const level = this.#logLevel;
    return concat(level ? optional(session.setLogLevel(level)) : EMPTY, of(session));
  }
}
