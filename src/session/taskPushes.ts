import { catchError, EMPTY, filter, finalize, map, merge, of, switchMap, timer } from 'rxjs';
import type { Observable, Observer } from 'rxjs';
import type { Caller } from '../model/session.js';
import type { TaskHandle } from '../model/stage.js';
import type { Channel } from './channel.js';
import type { Fields } from './fields.js';
import { listenOnce } from './listen.js';

/** A task that ends sooner is not worth a stream of its own. */
const LISTEN_AFTER_MS = 100;
const PUSHES: readonly string[] = ['notifications/tasks', 'notifications/tasks/status'];

/**
 * Emits what a server pushes about a task. A legacy server may do so unasked, and a modern one if it agrees to.
 *
 * @param agreed - Told whether the server has promised to push each change.
 */
export function pushedStatus(
  channel: Channel,
  { taskId }: TaskHandle,
  caller: Caller,
  agreed: Pick<Observer<boolean>, 'next'>,
): Observable<Fields> {
  const pushed$ = channel.inbox.notifications.pipe(
    filter(({ method, params }) => PUSHES.includes(method) && params.taskId === taskId),
    map(({ params }) => params),
  );
  if (!channel.rpc.isModern) return pushed$;
  const listening$ = timer(LISTEN_AFTER_MS).pipe(
    switchMap(() => listenOnce(channel, { taskIds: [taskId] }, caller)),
    switchMap(({ taskIds }) => {
      if (!Array.isArray(taskIds) || !taskIds.includes(taskId)) throw new Error('Not offered.');
      agreed.next(true);
      // The task may have changed before the stream opened.
      return of({});
    }),
    catchError(() => EMPTY),
    finalize(() => agreed.next(false)),
  );
  return merge(pushed$, listening$);
}
