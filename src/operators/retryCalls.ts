import { retry, throwError, timer } from 'rxjs';
import { hasCode } from '../model/errors.js';
import { isRepeatable, type ToolOperator } from '../model/tool.js';
import { checkCount } from './checkCount.js';
import { interceptCalls } from './interceptCalls.js';
import { backoffMs } from '../rx/backoff.js';

/** Settings for {@link retryCalls}. */
export interface RetryCallsOptions {
  /**
   * How often a call may be repeated before its last error passes through.
   * @defaultValue 2
   */
  readonly retries?: number;
  /**
   * The wait before the first repeat. It doubles each time, up to 30 s.
   * @defaultValue 250
   */
  readonly firstDelayMs?: number;
}

const MAX_DELAY_MS = 30_000;

/**
 * Repeats a call that failed with `interrupted`, if its tool is marked read-only or idempotent.
 *
 * @remarks
 * The marks are the server's `readOnlyHint` and `idempotentHint`. Each attempt has its own deadline
 * and reports its progress from the start. Unsubscribing cancels a pending repeat.
 *
 * @example
 * ```ts
 * retryCalls({ retries: 3 });
 * ```
 */
export function retryCalls({
  retries = 2,
  firstDelayMs = 250,
}: RetryCallsOptions = {}): ToolOperator {
  checkCount('retries of retryCalls', retries, 0);
  checkCount('firstDelayMs of retryCalls', firstDelayMs, 0);
  const delay = (error: unknown, attempt: number) =>
    hasCode(error, 'interrupted')
      ? timer(backoffMs(attempt, firstDelayMs, MAX_DELAY_MS))
      : throwError(() => error);
  return interceptCalls(({ tool }, next) =>
    isRepeatable(tool) ? next().pipe(retry({ count: retries, delay })) : next(),
  );
}
