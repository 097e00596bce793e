import { NEVER, timer, type Observable } from 'rxjs';

/** The longest wait that a timer can hold, about 25 days. A longer one would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Emits once after `ms`. A wait too long for a timer, `Infinity` included, never ends. */
export function after(ms: number): Observable<unknown> {
  return ms > MAX_TIMER_MS ? NEVER : timer(ms);
}
