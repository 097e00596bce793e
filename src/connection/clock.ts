import { asyncScheduler, defer, finalize, Subject, type MonoTypeOperatorFunction } from 'rxjs';

/** A connection's time for deadlines. It stands still while one of our handlers is answering the server. */
export class Clock {
  /** Emits when the clock goes on after a pause. */
  readonly resumed$ = new Subject<void>();
  #holders = 0;
  #pausedAt = 0;
  #pausedMs = 0;

  get paused(): boolean {
    return this.#holders > 0;
  }

  now(): number {
    return (this.paused ? this.#pausedAt : asyncScheduler.now()) - this.#pausedMs;
  }

  /** Pauses the clock for as long as the source is subscribed. */
  pauseDuring<T>(): MonoTypeOperatorFunction<T> {
    return (source) =>
      defer(() => {
        if (this.#holders++ === 0) this.#pausedAt = asyncScheduler.now();
        return source.pipe(finalize(() => this.#release()));
      });
  }

  #release(): void {
    if (--this.#holders > 0) return;
    this.#pausedMs += asyncScheduler.now() - this.#pausedAt;
    this.resumed$.next();
  }
}
