import { asyncScheduler, defer, NEVER, of, repeat, Subscription, switchMap, timer } from 'rxjs';
import type { Observable } from 'rxjs';

/** The longest wait that a timer can hold, about 25 days. A longer one would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

const DAY_MS = 86_400_000;
/** A timer that fires later than this was held up by the host. */
const LATE_MS = 10;
const MIN_GRACE_MS = 250;
/** How often one wait is extended for a stall, so that a host which is always late still times out. */
export const MAX_GRACES = 3;

/** Milliseconds on a clock that never steps: the frame under `TestScheduler`, else `performance.now()`. */
export function now(): number {
  const scheduled = asyncScheduler.now();
  return Math.abs(scheduled - Date.now()) > DAY_MS ? scheduled : performance.now();
}

/** Emits once after `ms`. A wait too long for a timer, `Infinity` included, never ends. */
export function after(ms: number): Observable<unknown> {
  return ms > MAX_TIMER_MS ? NEVER : timer(ms);
}

/** Emits each time that `ms` have passed. An `interval` that ends while another timer is due derails a `TestScheduler`. */
export function every(ms: number): Observable<unknown> {
  return timer(ms).pipe(repeat());
}

/** Does some work after `ms`, if the process still runs: on Node, this wait alone does not keep it running. */
export function inBackgroundAfter(ms: number, work: () => void): Subscription {
  if (ms > MAX_TIMER_MS) return new Subscription();
  const action = asyncScheduler.schedule(function () {
    this.unsubscribe();
    work();
  }, ms);
  (action as { id?: { unref?(): void } }).id?.unref?.();
  return action;
}

/**
 * How much longer to wait when a wait of `periodMs` ends `lateMs` late. The host has stalled, and
 * the answer may lie unread, or the request unwritten.
 */
export function graceMs(lateMs: number, periodMs: number): number {
  return lateMs > LATE_MS ? Math.min(periodMs, Math.max(lateMs, MIN_GRACE_MS)) : 0;
}

/** Like {@link after}, for a wait on a server: a stall of the host does not count as its silence. */
export function afterSilence(ms: number, graces = MAX_GRACES): Observable<unknown> {
  return defer(() => {
    const dueAt = now() + ms;
    return after(ms).pipe(
      switchMap(() => {
        const more = graces > 0 ? graceMs(now() - dueAt, ms) : 0;
        return more > 0 ? afterSilence(more, graces - 1) : of(undefined);
      }),
    );
  });
}
