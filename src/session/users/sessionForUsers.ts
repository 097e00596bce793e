import type { LoggingLevel } from '@modelcontextprotocol/client';
import { catchError, concat, defer, EMPTY, finalize, ignoreElements, merge, of } from 'rxjs';
import { Subject, Subscription, switchMap, takeUntil, type Observable } from 'rxjs';
import { Fault } from '../../model/fault.js';
import type { Caller, ListCapability, Session } from '../../model/session.js';
import type { TaskHandle } from '../../model/stage.js';
import { after } from '../../rx/time.js';
import { UserRouter } from './userRouter.js';
import type { UserSetup } from './userSession.js';
import { UserSessions } from './userSessions.js';

/** A step that a session can do without. If the server refuses the user, the request itself will show it. */
const optional = (step$: Observable<unknown>) =>
  step$.pipe(
    ignoreElements(),
    catchError(() => EMPTY),
  );

/**
 * A session that hands each request to a session of its caller's own credential. Lists, watches and
 * pings have no caller, and stay in the connection's own.
 *
 * @param life - That of the connection's own session. The users' sessions end with it.
 * @param isOwn - Picks the requests that stay in the connection's own session whatever their headers.
 */
export function sessionForUsers(
  own: Session,
  setup: UserSetup,
  life: Subscription,
  isOwn: (caller: Caller) => boolean,
): Session {
  const { faults, requestTimeoutMs } = setup;
  const changes = new Subject<ListCapability>();
  const signInChange = new Subject<never>();
  let logLevel: LoggingLevel | undefined;

  /** A user's link may be the first to see a new sign-in, which ends all sessions. */
  const signedIn = (id: string | undefined) => {
    if (id === undefined || id === own.signInId) return;
    signInChange.error(faults.make('connect', 'has a new sign-in.', { expired: true }));
  };
  const prepare = (session: Session) =>
    concat(
      // A forgotten session is known by the refusal of a request that used to work in it.
      own.initializeResult.capabilities.tools ? optional(session.page('tools', undefined)) : EMPTY,
      defer(() => (logLevel ? optional(session.setLogLevel(logLevel)) : EMPTY)),
      of(session),
    );
  const users = new UserSessions({
    ...setup,
    open: (host, user, userLife) =>
      setup.open(host, { ...user, signedIn }, userLife).pipe(
        switchMap((session) => {
          userLife.add(session.changes$.subscribe((list) => changes.next(list)));
          return prepare(session);
        }),
      ),
  });
  life.add(() => users.close());
  const router = new UserRouter(own, users, setup.headers, isOwn);

  /** A task that another process has begun is cancelled by a request that ends at once, so its session needs another hold. */
  function cancelTask(task: TaskHandle, caller: Caller): void {
    const used = router.usedBy(caller);
    if (used) return used.cancelTask(task, caller);
    const hold = new Subscription();
    const cancelled$ = router.send(caller, (session) => of(session.cancelTask(task, caller)), hold);
    life.add(optional(cancelled$.pipe(finalize(() => hold.unsubscribe()))).subscribe());
  }

  return {
    ...own,
    lost$: merge(own.lost$, signInChange),
    changes$: merge(own.changes$, changes),
    call: (request) =>
      router.send(request.caller, (session, user) => {
        request.confirm();
        user?.noteCallUnder(request.caller.askerKey);
        return session.call(request);
      }),
    answer: (round, caller) => router.send(caller, (session) => session.answer(round, caller)),
    followTask: (task, request) =>
      router
        .send(request.caller, (session, user) => {
          user?.noteCallUnder(request.caller.askerKey);
          return session.followTask(task, request);
        })
        .pipe(
          catchError((error: unknown) => {
            // A server that cannot be reached says nothing of the task, which did start.
            throw Fault.traitsOf(error).notRun ? faults.interrupted(error as Fault) : error;
          }),
        ),
    cancelTask,
    request: (method, params, caller) =>
      router.send(caller, (session, user) => {
        if (caller?.askerKey !== undefined) user?.noteCallUnder(caller.askerKey);
        return session.request(method, params, caller);
      }),
    setLogLevel: (level) =>
      defer(() => {
        logLevel = level;
        const others$ = merge(...users.open.map((session) => optional(session.setLogLevel(level))));
        life.add(others$.pipe(takeUntil(after(requestTimeoutMs))).subscribe());
        return own.setLogLevel(level);
      }),
    rootsChanged: () => [own, ...users.open].forEach((session) => session.rootsChanged()),
  };
}
