import type { Observable, OperatorFunction } from 'rxjs';
import type { Session } from '../model/session.js';
import { andThen } from '../rx/single.js';
import type { Flight } from './flight.js';
import type { Lease } from './lease.js';

/** Sends a request in the session, in its caller's async context. The session stays open until the request has ended. */
export function send<T>(
  flight: Flight,
  request: (session: Session) => Observable<T>,
): OperatorFunction<Lease, T> {
  return andThen<Lease, T>((lease) =>
    lease.use(() => {
      flight.lease = lease;
      flight.announced = lease.freshness.announced;
      const request$ = request(lease.session);
      flight.markSent(true);
      return request$;
    }, flight.inContext),
  );
}
