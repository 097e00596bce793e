import {
  asyncScheduler,
  Observable,
  race,
  take,
  takeUntil,
  type MonoTypeOperatorFunction,
  type Subscription,
} from 'rxjs';
import { after, MAX_TIMER_MS } from '../core/time.js';
import type { Clock } from './clock.js';

/** When a request is given up. */
export interface Limits {
  /** The longest silence, on the connection's clock. */
  readonly timeoutMs: number;
  /** The longest life, whatever the progress or the pauses. */
  readonly capMs: number;
  /** How much of the first `timeoutMs` was spent before the request got here. */
  readonly waitedMs: number;
  readonly error: (passed: 'timeout' | 'cap') => Error;
}

/**
 * Fails a request that is silent for too long, or that lives too long.
 *
 * @remarks
 * `restart` only notes the time. The one timer works out, when it fires, how much is really left, so
 * a flood of progress sets no timers.
 */
export class Deadline {
  readonly #capAt: number;
  #heardAt: number;
  #waiting: Subscription | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly limits: Limits,
    private readonly fail: (error: Error) => void,
  ) {
    const { timeoutMs, capMs, waitedMs } = limits;
    this.#capAt = asyncScheduler.now() + capMs;
    this.#heardAt = clock.now() - waitedMs;
    this.#checkIn(Math.min(timeoutMs - waitedMs, capMs));
  }

  restart(): void {
    this.#heardAt = this.clock.now();
  }

  unsubscribe(): void {
    this.#waiting?.unsubscribe();
  }

  #checkIn(ms: number): void {
    if (ms <= MAX_TIMER_MS)
      this.#waiting = asyncScheduler.schedule(() => this.#check(), Math.max(ms, 0));
  }

  #check(): void {
    const { clock, limits } = this;
    const toCap = this.#capAt - asyncScheduler.now();
    const toTimeout = this.#heardAt + limits.timeoutMs - clock.now();
    if (toCap <= 0) this.fail(limits.error('cap'));
    else if (clock.paused)
      this.#waiting = race(clock.resumed$, after(toCap))
        .pipe(take(1))
        .subscribe(() => this.#checkIn(0));
    else if (toTimeout <= 0) this.fail(limits.error('timeout'));
    else this.#checkIn(Math.min(toTimeout, toCap));
  }
}

/** A {@link Deadline} for a source that has one answer. */
export function deadline<T>(clock: Clock, limits: Limits): MonoTypeOperatorFunction<T> {
  return takeUntil(
    new Observable((subscriber) => new Deadline(clock, limits, (error) => subscriber.error(error))),
  );
}
