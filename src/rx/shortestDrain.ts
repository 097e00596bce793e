import { map, mergeMap, of, race, Subject, take, type Observable } from 'rxjs';
import { after, now } from './time.js';

/**
 * Makes the function with which each `close` asks for a drain of so many milliseconds. `onOver` is
 * called once, with the time that was left: when `drained$` emits, or the shortest drain has passed.
 */
export function shortestDrain(
  drained$: Observable<unknown>,
  onOver: (leftMs: number) => void,
): (drainMs: number) => void {
  const drains = new Subject<number>();
  const timeLeft = (ms: number, endsAt = now() + ms) =>
    (ms > 0 ? race(drained$, after(ms)) : of(0)).pipe(map(() => Math.max(endsAt - now(), 0)));
  drains
    .pipe(
      mergeMap((ms) => timeLeft(ms)),
      take(1),
    )
    .subscribe(onOver);
  return (drainMs) => drains.next(drainMs);
}
