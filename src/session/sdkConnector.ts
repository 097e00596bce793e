import { catchError, defer, tap, type Observable } from 'rxjs';
import { hasCode } from '../core/errors.js';
import { Fault } from '../core/fault.js';
import type { Connector, Session, SessionHost } from '../core/session.js';
import { routeTo, type Address, type LinkFactory } from '../transports/route.js';
import { Attempt, type SessionSettings } from './attempt.js';
import { Faults } from './faults.js';
import type { Era } from './handshake.js';

/** Makes sessions with a real server, and finds out which transport and which era it speaks. */
export function sdkConnector(
  name: string,
  address: Address,
  era: Era,
  settings: SessionSettings,
): Connector {
  const { link, fallback, finishAuth, secrets } = routeTo(address);
  const faults = new Faults(name, secrets);
  /** Set for a server that hung after the probe, for as long as it connects without. */
  let skipProbe = false;

  function negotiate(host: SessionHost, makeLink: LinkFactory, tried: Era): Observable<Session> {
    return defer(() => {
      const attempt = new Attempt(host, faults, settings);
      return attempt.run(makeLink, tried).pipe(
        tap({
          error: () => (skipProbe = false),
          unsubscribe: () => attempt.opened || (skipProbe = attempt.probe?.ignored === true),
        }),
        catchError((error: unknown) => {
          // A server that may have died of the probe is started once more, without it.
          const { permanent, notRun, status } = Fault.traitsOf(error);
          if (attempt.probe?.delivered && !permanent && !notRun && !status)
            return negotiate(host, makeLink, 'unprobed');
          throw error;
        }),
      );
    });
  }

  function open(host: SessionHost): Observable<Session> {
    const tried = era === 'auto' && skipProbe ? 'unprobed' : era;
    return negotiate(host, link, tried).pipe(
      catchError((error: unknown) => {
        const { status = 500, expired } = Fault.traitsOf(error);
        if (!fallback || !hasCode(error, 'connect') || status >= 500 || expired) throw error;
        return negotiate(host, fallback, tried).pipe(
          catchError((second: unknown) => {
            throw hasCode(second, 'unauthorized') ? second : error;
          }),
        );
      }),
    );
  }

  return {
    open: (host) => defer(() => open(host)),
    finishAuth:
      finishAuth &&
      ((callback, host) =>
        defer(() => finishAuth(callback, new Attempt(host, faults, settings).linkHost))),
  };
}
