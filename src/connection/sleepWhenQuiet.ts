import { connect, filter, identity, map, merge, repeat, switchMap, take, takeWhile } from 'rxjs';
import type { MonoTypeOperatorFunction } from 'rxjs';
import type { Activity } from './activity.js';
import type { Transition } from './snapshot.js';

const isLast = (transition: Transition) =>
  transition.type === 'sleep' || (transition.type === 'down' && transition.final);

/** Ends a connection's transitions with `sleep` after `idleMs` without activity. The first attempt to connect is let finish. */
export function sleepWhenQuiet(
  activity: Activity,
  idleMs: number,
  maySleep: () => boolean,
): MonoTypeOperatorFunction<Transition> {
  if (idleMs === Infinity) return identity;
  return connect((transitions$) => {
    const sleep$ = transitions$.pipe(
      take(1),
      switchMap(() => activity.quietFor(idleMs).pipe(take(1), repeat())),
      filter(maySleep),
      map((): Transition => ({ type: 'sleep' })),
    );
    return merge(transitions$, sleep$).pipe(takeWhile((transition) => !isLast(transition), true));
  });
}
