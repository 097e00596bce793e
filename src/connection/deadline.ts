import { asyncScheduler, type Subscription } from 'rxjs';
import { graceMs, MAX_GRACES, MAX_TIMER_MS, now } from '../rx/time.js';

/** When a request is given up. */
export interface Limits {
  /** The longest silence, pauses not counted. */
  readonly timeoutMs: number;
  /** The longest life, whatever the progress or the pauses. */
  readonly capMs: number;
  /** How much of the first `timeoutMs` was spent before the request got here. */
  readonly waitedMs: number;
}

/**
 * Tells when a request has been silent for too long, or has lived too long.
 *
 * @remarks
 * `restart` only notes the time. The one timer works out, when it fires, how much is really left, so
 * a flood of progress sets no timers.
 */
export class Deadline {
  readonly #capAt: number;
  #heardAt: number;
  #pauses = 0;
  #pausedAt = 0;
  #graces = MAX_GRACES;
  #timer: Subscription | undefined;
  #stopped = false;

  constructor(
    private readonly limits: Limits,
    private readonly onPassed: (which: 'timeout' | 'cap') => void,
  ) {
    const time = now();
    this.#capAt = time + limits.capMs;
    this.#heardAt = time - limits.waitedMs;
    this.#checkAt(this.#dueAt(), time);
  }

  restart(): void {
    this.#heardAt = this.#pausedAt = now();
  }

  pause(): void {
    if (this.#pauses++ === 0) this.#pausedAt = now();
  }

  resume(): void {
    if (--this.#pauses > 0 || this.#stopped) return;
    const time = now();
    this.#heardAt += time - this.#pausedAt;
    this.#checkAt(this.#dueAt(), time);
  }

  stop(): void {
    this.#stopped = true;
    this.#timer?.unsubscribe();
  }

  #dueAt(): number {
    const silentAt = this.#pauses > 0 ? Infinity : this.#heardAt + this.limits.timeoutMs;
    return Math.min(silentAt, this.#capAt);
  }

  #checkAt(at: number, time: number): void {
    this.#timer?.unsubscribe();
    const ms = Math.max(Math.round(at - time), 0);
    if (ms <= MAX_TIMER_MS) this.#timer = asyncScheduler.schedule(() => this.#check(at), ms);
  }

  #check(plannedAt: number): void {
    // A timer that has fired has waited its time, also where only the timers are faked.
    const time = Math.max(now(), plannedAt);
    const dueAt = this.#dueAt();
    if (dueAt > time) return this.#checkAt(dueAt, time);
    const grace = this.#graces-- > 0 ? graceMs(time - plannedAt, this.limits.timeoutMs) : 0;
    if (grace > 0) this.#checkAt(time + grace, time);
    else this.onPassed(dueAt === this.#capAt ? 'cap' : 'timeout');
  }
}
