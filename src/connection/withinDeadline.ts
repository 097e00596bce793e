import { Observable, type MonoTypeOperatorFunction } from 'rxjs';
import { hasCode } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { Deadline } from './deadline.js';
import type { Flight } from './flight.js';

/** The error for a deadline that has passed. It says what to do about it. */
function timedOut(flight: Flight, which: 'timeout' | 'cap'): Fault {
  const { connection, what, timeoutMs, capMs, obstacle } = flight;
  const { state, error: cause } = connection.snapshot;
  if (obstacle) return obstacle;
  if (which === 'cap') {
    const text = `did not finish ${what} within maxCallMs, ${capMs} ms.`;
    return new Fault(connection.name, 'timeout', text);
  }
  const advice =
    state === 'ready' || !cause
      ? 'Raise requestTimeoutMs or timeoutMs if it needs longer.'
      : `It is ${state}. ${cause.message}`;
  const text = `did not answer ${what} within ${timeoutMs} ms. ${advice}`;
  return new Fault(connection.name, 'timeout', text, { cause });
}

/**
 * Fails a request that is silent for too long, or lives too long. Each value restarts the silence.
 *
 * @param background - Set for the connection's own requests, which do not keep it awake.
 */
export function withinDeadline<T>(flight: Flight, background = false): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable((subscriber) => {
      const { connection } = flight;
      const { activity } = connection;
      let answered = false;
      let failure: unknown;
      const error = (cause: unknown) => {
        answered = hasCode((failure = cause), 'protocol');
        subscriber.error(cause);
      };
      const deadline = new Deadline(flight, (which) => error(timedOut(flight, which)));
      flight.deadline = deadline;
      const leave = activity.flights.enter(flight);
      if (!background) activity.count(1);
      const next = (value: T) => {
        answered = (value as { type?: unknown } | undefined)?.type !== 'progress';
        if (!answered) deadline.restart();
        subscriber.next(value);
      };
      subscriber.add(source.subscribe({ next, error, complete: () => subscriber.complete() }));
      // After the source's own teardown, so that the request has been cancelled at its server.
      return () => {
        leave();
        flight.end(answered);
        if (background) return;
        if (failure) connection.noteFailure(failure);
        activity.count(-1);
      };
    });
}
