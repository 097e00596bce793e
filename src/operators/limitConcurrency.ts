import { asyncScheduler, Observable, throwError } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import type { CallEvent, ToolOperator } from '../model/tool.js';
import { checkCount } from './checkCount.js';
import { interceptCalls } from './interceptCalls.js';

/** Settings for {@link limitConcurrency}. */
export interface LimitConcurrencyOptions {
  /**
   * How many calls may wait for each connection. One more fails with `overloaded`.
   * @defaultValue 1000
   */
  readonly maxQueued?: number;
}

/** One connection's calls. `mergeMap` will not do: it cannot drop a call from its buffer. */
class Lane {
  private running = 0;
  private admitting = false;
  private readonly waiting = new Set<() => void>();

  /** @param onEmpty - Called when the lane's last call has left it. */
  constructor(
    private readonly limit: number,
    private readonly onEmpty: () => void,
  ) {}

  get size(): number {
    return this.running + this.waiting.size;
  }

  run(call$: Observable<CallEvent>): Observable<CallEvent> {
    return new Observable((caller) => {
      const start = () => void this.occupy(call$).subscribe(caller);
      if (this.running < this.limit && this.waiting.size === 0) start();
      else this.waiting.add(start);
      return () => {
        this.waiting.delete(start);
        if (this.size === 0) this.onEmpty();
      };
    });
  }

  /** The call, holding a place until its result. */
  private occupy(call$: Observable<CallEvent>): Observable<CallEvent> {
    return new Observable((caller) => {
      let held = true;
      this.running++;
      const release = () => {
        if (held) this.running--;
        held = false;
      };
      // The caller hears of the end between these steps: it may call again, or give up its other calls.
      const end = (tell: () => void) => {
        release();
        tell();
        this.admit();
      };
      caller.add(() => {
        // Not at once: calls that are unsubscribed together go one by one, and the next may be among them.
        if (held && this.waiting.size > 0) asyncScheduler.schedule(() => this.admit());
        release();
        if (this.size === 0) this.onEmpty();
      });
      return call$.subscribe({
        next: (event) =>
          event.type === 'result' ? end(() => caller.next(event)) : caller.next(event),
        error: (error: unknown) => end(() => caller.error(error)),
        complete: () => end(() => caller.complete()),
      });
    });
  }

  private admit(): void {
    // Calls that answer at once would otherwise recurse as deep as the queue is long.
    if (this.admitting) return;
    this.admitting = true;
    for (const start of this.waiting) {
      if (this.running >= this.limit) break;
      this.waiting.delete(start);
      start();
    }
    this.admitting = false;
  }
}

/**
 * Lets at most `limit` calls run on each connection. The rest wait, in order.
 *
 * @remarks
 * A waiting call that is unsubscribed or aborted is never sent, and waiting does not count against
 * its deadline. Views that share one operator share its places.
 *
 * @example
 * ```ts
 * limitConcurrency(4, { maxQueued: 100 });
 * ```
 */
export function limitConcurrency(
  limit: number,
  { maxQueued = 1000 }: LimitConcurrencyOptions = {},
): ToolOperator {
  checkCount('The limit of limitConcurrency', limit, 1);
  checkCount('maxQueued of limitConcurrency', maxQueued, 0);
  const lanes = new Map<string, Lane>();
  return interceptCalls(({ tool }, next) => {
    const connection = tool.connection.name;
    const lane: Lane =
      lanes.get(connection) ??
      new Lane(limit, () => lanes.get(connection) === lane && lanes.delete(connection));
    lanes.set(connection, lane);
    if (lane.size < limit + maxQueued) return lane.run(next());
    const message = `Tool "${tool.name}" was not called, because connection "${connection}" is at its limit of ${limit} running and ${maxQueued} waiting calls. Try again later.`;
    return throwError(() => new McpClientError('overloaded', message, { connection }));
  });
}
