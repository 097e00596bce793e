import { catchError, defer, finalize, merge, of, Subscription } from 'rxjs';
import { Fault } from '../../model/fault.js';
import type { Caller, Session } from '../../model/session.js';
import type { TaskHandle } from '../../model/stage.js';
import { optional, type UserGroup } from './userGroup.js';
import type { UserRouter } from './userRouter.js';

/**
 * A session that hands each request to a session of its caller's own credential. Lists, watches and
 * pings have no caller, and stay in the connection's own.
 */
export function sessionForUsers(own: Session, group: UserGroup, router: UserRouter): Session {
  /** A task that another process has begun is cancelled by a request that ends at once, so its session needs another hold. */
  function cancelTask(task: TaskHandle, caller: Caller): void {
    const used = router.usedBy(caller);
    if (used) return used.cancelTask(task, caller);
    const hold = new Subscription();
    const cancelled$ = router.send(caller, (session) => of(session.cancelTask(task, caller)), hold);
    group.life.add(optional(cancelled$.pipe(finalize(() => hold.unsubscribe()))).subscribe());
  }

  /** A server that cannot be reached says nothing of the task, which did start. */
  const cutOff = (error: unknown): never => {
    throw Fault.traitsOf(error).notRun ? group.setup.faults.interrupted(error as Fault) : error;
  };

  return {
    ...own,
    lost$: merge(own.lost$, group.lost$),
    changes$: merge(own.changes$, group.changes$),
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
        .pipe(catchError(cutOff)),
    cancelTask,
    request: (method, params, caller) =>
      router.send(caller, (session, user) => {
        if (caller?.askerKey !== undefined) user?.noteCallUnder(caller.askerKey);
        return session.request(method, params, caller);
      }),
    setLogLevel: (level) =>
      defer(() => {
        group.setLogLevel(level);
        return own.setLogLevel(level);
      }),
    rootsChanged: () => [own, ...group.sessions.open].forEach((session) => session.rootsChanged()),
  };
}
