import { catchError, defer, of, repeat, takeWhile, tap, timer, type Observable } from 'rxjs';
import { McpClientError, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { now } from '../rx/time.js';
import { backoffMs } from '../rx/backoff.js';
import { reconnectDelayMs, STABLE_MS, type ReconnectPolicy } from './reconnectPolicy.js';
import type { Lease } from './lease.js';
import type { Transition } from './snapshot.js';

/** The least time from one session to the next. It doubles for a server that keeps forgetting them unused. */
const MIN_SESSION_MS = 100;

/**
 * Repeats `attempt$`, which emits while the server is up and errors when it is not, as the policy allows.
 * An expired session is no failure: it is renewed at once, whatever the policy.
 */
export function supervise(
  name: string,
  attempt$: Observable<Transition>,
  policy: ReconnectPolicy,
): Observable<Transition> {
  return defer(() => {
    let failures = 0;
    let upSince: number | undefined;
    let waitMs = 0;
    let renewals = 0;
    let lease: Lease | undefined;

    const toTransition = (cause: unknown): Transition => {
      const upMs = upSince === undefined ? undefined : now() - upSince;
      const { expired, permanent = false } = Fault.traitsOf(cause);
      upSince = undefined;
      if (upMs !== undefined && upMs >= STABLE_MS) failures = 0;
      if (upMs !== undefined && expired) {
        if (upMs >= STABLE_MS || lease?.hasServed) renewals = 0;
        waitMs = Math.max(0, backoffMs(++renewals, MIN_SESSION_MS, STABLE_MS) - upMs);
        return { type: 'start' };
      }
      waitMs = reconnectDelayMs(policy, ++failures);
      const error =
        cause instanceof McpClientError
          ? cause
          : new Fault(name, 'connect', `failed: ${messageOf(cause)}`, { cause });
      return {
        type: 'down',
        error: error instanceof Fault ? error.with({ isShared: true }) : error,
        attempt: failures,
        final: permanent || failures > policy.maxAttempts,
      };
    };

    return attempt$.pipe(
      tap((transition) => {
        upSince ??= now();
        if (transition.type === 'up') ({ lease } = transition);
      }),
      catchError((cause: unknown) => of(toTransition(cause))),
      repeat({ delay: () => timer(waitMs) }),
      takeWhile((transition) => transition.type !== 'down' || !transition.final, true),
    );
  });
}
