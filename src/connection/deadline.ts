import {
  asyncScheduler,
  Observable,
  race,
  take,
  type MonoTypeOperatorFunction,
  type SchedulerAction,
} from 'rxjs';
import { after, MAX_TIMER_MS } from '../core/time.js';
import type { Clock } from './clock.js';

/** When a request is given up. */
export interface Deadline {
  /** The longest silence, on the connection's clock. */
  readonly timeoutMs: number;
  /** The longest life, whatever the progress or the pauses. */
  readonly capMs: number;
  /** How much of the first `timeoutMs` was spent before the request got here. */
  readonly waitedMs?: number;
  readonly error: (passed: 'timeout' | 'cap') => Error;
}

/**
 * Fails a source that is silent for too long, or that lives too long. Each value restarts the silence.
 *
 * @remarks
 * A value only notes the time. The one timer works out, when it fires, how much is really left, so a
 * flood of progress sets no timers.
 */
export function deadline<T>(
  clock: Clock,
  { timeoutMs, capMs, waitedMs = 0, error }: Deadline,
): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable<T>((subscriber) => {
      const capAt = asyncScheduler.now() + capMs;
      let heardAt = clock.now() - waitedMs;

      const arm = (ms: number) => {
        if (ms <= MAX_TIMER_MS) subscriber.add(asyncScheduler.schedule(check, Math.max(ms, 0)));
      };
      function check(this: SchedulerAction<unknown>): void {
        this.unsubscribe();
        const toCap = capAt - asyncScheduler.now();
        const toTimeout = heardAt + timeoutMs - clock.now();
        if (toCap <= 0) subscriber.error(error('cap'));
        else if (clock.paused)
          subscriber.add(
            race(clock.resumed$, after(toCap))
              .pipe(take(1))
              .subscribe(() => arm(0)),
          );
        else if (toTimeout <= 0) subscriber.error(error('timeout'));
        else arm(Math.min(toTimeout, toCap));
      }

      subscriber.add(
        source.subscribe({
          next: (value) => {
            heardAt = clock.now();
            subscriber.next(value);
          },
          error: (cause: unknown) => subscriber.error(cause),
          complete: () => subscriber.complete(),
        }),
      );
      if (!subscriber.closed) arm(Math.min(timeoutMs - waitedMs, capMs));
    });
}
