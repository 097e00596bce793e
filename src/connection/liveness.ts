import { catchError, concat, defaultIfEmpty, defer, EMPTY, filter, find } from 'rxjs';
import { ignoreElements, interval, map, merge, of, race, repeat, type Observable } from 'rxjs';
import { hasCode, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Session } from '../model/session.js';
import { afterSilence, MAX_TIMER_MS } from '../rx/time.js';
import type { Lease } from './lease.js';

type Link = NonNullable<Session['liveness']>;

/**
 * Pings, and emits once the link has proved alive or has been given up.
 *
 * @remarks
 * A server that is busy with an earlier request may be unable to answer, so the time for the answer
 * starts when those requests have ended. They have deadlines of their own.
 */
function check(lease: Lease, link: Link, livenessMs: number): Observable<unknown> {
  const { name } = lease.info;
  const before = link.received();
  const silence = `has gone silent: a ping had no answer within ${livenessMs} ms.`;
  const dead$ = concat(lease.drained().pipe(ignoreElements()), afterSilence(livenessMs)).pipe(
    filter(() => link.received() === before),
    map(() => link.giveUp(new Fault(name, 'connect', silence))),
  );
  const alive$ = defer(() => link.ping()).pipe(
    catchError((cause: unknown) => {
      // A server that forbids pings has answered all the same.
      if (hasCode(cause, 'unauthorized')) return of(undefined);
      throw new Fault(name, 'connect', `failed a liveness check. ${messageOf(cause)}`, { cause });
    }),
  );
  return race(dead$, alive$).pipe(defaultIfEmpty(undefined));
}

/**
 * Gives up a link that has gone silent, and errors when a ping fails. The server is pinged after
 * `livenessMs` without a message, and at once when a request has timed out or broken off.
 */
export function liveness(lease: Lease, livenessMs: number): Observable<never> {
  const { liveness: link } = lease.session;
  if (!link || livenessMs === Infinity) return EMPTY;
  const untilInDoubt$ = defer(() => {
    let heard = link.received();
    const wasSilent = () => {
      const before = heard;
      heard = link.received();
      return heard === before;
    };
    const periods$ = interval(Math.min(livenessMs, MAX_TIMER_MS));
    return merge(lease.pingRequests$, periods$).pipe(
      find((period) => period === undefined || wasSilent()),
    );
  });
  return untilInDoubt$.pipe(
    repeat({ delay: () => check(lease, link, livenessMs) }),
    ignoreElements(),
  );
}
