import { catchError, of, retry, timer, type MonoTypeOperatorFunction } from 'rxjs';
import { Fault } from '../model/fault.js';
import type { Flight } from './flight.js';

/** For a link that refuses a request just before it is seen to have closed. */
const FIRST_WAIT_MS = 50;
const MAX_WAIT_MS = 2000;

/** Sends a request again after a refusal that proves that it did not run. Nothing else in rxmcp does so unasked. */
export function resendIfNotRun<T>(flight: Flight): MonoTypeOperatorFunction<T> {
  return retry({
    delay: (error: unknown, resends) => {
      const { lease, isSent } = flight;
      const { notRun, once } = Fault.traitsOf(error);
      if (!notRun || !isSent || !lease) throw error;
      flight.markSent(false);
      if (once && flight.wasResentFor(once)) throw error;
      if (once) flight.noteResend(once);
      if (once === 'headers') return lease.freshness.refresh().pipe(catchError(() => of(0)));
      if (once || lease.retired) return of(0);
      return timer(Math.min(FIRST_WAIT_MS * 2 ** (resends - 1), MAX_WAIT_MS));
    },
  });
}
