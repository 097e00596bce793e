import {
  asyncScheduler,
  catchError,
  defer,
  of,
  repeat,
  takeWhile,
  tap,
  timer,
  type Observable,
} from 'rxjs';
import { McpClientError, messageOf } from '../core/errors.js';
import { Fault } from '../core/fault.js';
import { backoffMs, STABLE_MS, type ReconnectPolicy } from './backoff.js';
import type { Step } from './snapshot.js';

/** Keeps a server that forgets each session at once from being asked in a tight loop. */
const MIN_SESSION_MS = 100;

/**
 * Repeats `attempt$`, which emits while the server is up and errors when it is not, as the policy allows.
 * An expired session is no failure: it is renewed at once, whatever the policy.
 */
export function supervise(
  name: string,
  attempt$: Observable<Step>,
  policy: ReconnectPolicy,
): Observable<Step> {
  return defer(() => {
    let failures = 0;
    let upSince: number | undefined;
    let waitMs = 0;

    const toStep = (cause: unknown): Step => {
      const upMs = upSince === undefined ? undefined : asyncScheduler.now() - upSince;
      const { expired, permanent = false } = Fault.traitsOf(cause);
      upSince = undefined;
      if (upMs !== undefined && upMs >= STABLE_MS) failures = 0;
      if (upMs !== undefined && expired) {
        waitMs = Math.max(0, MIN_SESSION_MS - upMs);
        return { type: 'start' };
      }
      waitMs = backoffMs(policy, ++failures);
      const error =
        cause instanceof McpClientError
          ? cause
          : new Fault(name, 'connect', `failed: ${messageOf(cause)}`, { cause });
      return {
        type: 'down',
        error,
        attempt: failures,
        final: permanent || failures > policy.maxAttempts,
      };
    };

    return attempt$.pipe(
      tap(() => (upSince ??= asyncScheduler.now())),
      catchError((cause: unknown) => of(toStep(cause))),
      repeat({ delay: () => timer(waitMs) }),
      takeWhile((step) => step.type !== 'down' || !step.final, true),
    );
  });
}
