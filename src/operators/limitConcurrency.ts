import { asapScheduler, Observable, tap, throwError } from 'rxjs';
import { McpClientError } from '../core/errors.js';
import type { CallEvent, ToolOperator } from '../core/tool.js';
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
  private readonly waiting = new Set<() => void>();

  constructor(private readonly limit: number) {}

  get size(): number {
    return this.running + this.waiting.size;
  }

  run(call: () => Observable<CallEvent>): Observable<CallEvent> {
    return new Observable((subscriber) => {
      const start = () => this.occupy(call()).subscribe(subscriber);
      if (this.running < this.limit && this.waiting.size === 0) start();
      else this.waiting.add(start);
      return () => this.waiting.delete(start);
    });
  }

  private occupy(call$: Observable<CallEvent>): Observable<CallEvent> {
    let held = true;
    this.running++;
    const release = () => {
      if (!held) return;
      held = false;
      this.running--;
      // Not at once: calls that are unsubscribed together go one by one, and the next may be among them.
      if (this.waiting.size > 0) asapScheduler.schedule(() => this.admit());
    };
    // The place is free before the caller hears of the end, so that it can call again.
    return call$.pipe(
      tap({
        next: (event) => event.type === 'result' && release(),
        error: release,
        finalize: release,
      }),
    );
  }

  private admit(): void {
    for (const start of this.waiting) {
      if (this.running >= this.limit) return;
      this.waiting.delete(start);
      start();
    }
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
    const lane = lanes.get(connection) ?? new Lane(limit);
    lanes.set(connection, lane);
    if (lane.size < limit + maxQueued) return lane.run(next);
    const message = `Tool "${tool.name}" was not called, because connection "${connection}" is at its limit of ${limit} running and ${maxQueued} waiting calls. Try again later.`;
    return throwError(() => new McpClientError('overloaded', message, { connection }));
  });
}
