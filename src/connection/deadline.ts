import { asyncScheduler, Observable, type Subscriber, type Subscription } from 'rxjs';
import { graceMs, MAX_GRACES, MAX_TIMER_MS, now } from '../rx/time.js';

/** When a request is given up. */
export interface Limits {
  /** The longest silence. */
  readonly timeoutMs: number;
  /** The longest life, whatever the progress. */
  readonly capMs: number;
  /** How much of the first `timeoutMs` was spent before the request got here. */
  readonly waitedMs: number;
}

/** One of the two limits. */
export type Limit = 'timeout' | 'cap';

/** The time that is left of one limit. It stands still while it is paused. */
class Countdown {
  #dueAt: number;
  #pauses = 0;
  #pausedAt = 0;

  constructor(ms: number, time: number) {
    this.#dueAt = time + ms;
  }

  get dueAt(): number {
    return this.#pauses > 0 ? Infinity : this.#dueAt;
  }

  restart(ms: number): void {
    this.#pausedAt = now();
    this.#dueAt = this.#pausedAt + ms;
  }

  pause(): void {
    if (this.#pauses++ === 0) this.#pausedAt = now();
  }

  /** Tells whether it runs again. */
  resume(): boolean {
    if (--this.#pauses === 0) this.#dueAt += now() - this.#pausedAt;
    return this.#pauses === 0;
  }
}

/**
 * Tells when a request has been silent for too long, or has lived too long. `timeout` cannot pause.
 *
 * @remarks
 * `restart` only notes the time. The one timer works out, when it fires, how much is really left, so
 * a flood of progress sets no timers.
 */
export class Deadline {
  readonly #left: Record<Limit, Countdown>;
  #graces = MAX_GRACES;
  #timer: Subscription | undefined;
  #listener: Subscriber<never> | undefined;

  /** Errors when a limit has passed. It takes one subscriber. */
  readonly passed$ = new Observable<never>((subscriber) => {
    this.#listener = subscriber;
    this.#checkAt(this.#dueAt(), now());
    return () => this.#timer?.unsubscribe();
  });

  constructor(
    readonly limits: Limits,
    private readonly errorFor: (limit: Limit) => unknown,
  ) {
    const { timeoutMs, capMs, waitedMs } = limits;
    const time = now();
    this.#left = {
      timeout: new Countdown(timeoutMs - waitedMs, time),
      cap: new Countdown(capMs, time),
    };
  }

  /** Begins the silence anew. */
  restart(): void {
    this.#left.timeout.restart(this.limits.timeoutMs);
  }

  /** Stops one limit, or both. */
  pause(only?: Limit): void {
    if (only !== 'cap') this.#left.timeout.pause();
    if (only !== 'timeout') this.#left.cap.pause();
  }

  /** Undoes one {@link Deadline.pause}. */
  resume(only?: Limit): void {
    const timeoutRuns = only !== 'cap' && this.#left.timeout.resume();
    const capRuns = only !== 'timeout' && this.#left.cap.resume();
    if (timeoutRuns || capRuns) this.#checkAt(this.#dueAt(), now());
  }

  #dueAt(): number {
    return Math.min(this.#left.timeout.dueAt, this.#left.cap.dueAt);
  }

  #checkAt(at: number, time: number): void {
    this.#timer?.unsubscribe();
    const ms = Math.max(Math.round(at - time), 0);
    if (ms <= MAX_TIMER_MS && this.#listener?.closed === false)
      this.#timer = asyncScheduler.schedule(() => this.#check(at), ms);
  }

  #check(plannedAt: number): void {
    // A timer that has fired has waited its time, also where only the timers are faked.
    const time = Math.max(now(), plannedAt);
    const dueAt = this.#dueAt();
    if (dueAt > time) return this.#checkAt(dueAt, time);
    const grace = this.#graces-- > 0 ? graceMs(time - plannedAt, this.limits.timeoutMs) : 0;
    if (grace > 0) this.#checkAt(time + grace, time);
    else this.#listener?.error(this.errorFor(dueAt === this.#left.cap.dueAt ? 'cap' : 'timeout'));
  }
}
