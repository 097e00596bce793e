import { catchError, concatMap, first, map, of, timer } from 'rxjs';
import type { MonoTypeOperatorFunction, Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import type { Lease } from '../connection/lease.js';
import { Fault } from '../model/fault.js';
import { backoffMs } from '../rx/backoff.js';

/** For a link that refuses a request just before it is seen to have closed. */
const FIRST_WAIT_MS = 50;
const MAX_WAIT_MS = 2000;

/** A request that was refused. */
interface Refused<From> {
  readonly lease: Lease;
  /** The connection's count of failures when the request went out. */
  readonly failures: number;
  /** Where to go on from. */
  readonly from: From;
  /** Called once it is certain that the request did not run. */
  readonly onProof?: () => void;
}

/** The error by which a step says that its request was refused unrun. It never leaves {@link resendIfNotRun}. */
export class NotRun<From> extends Error {
  constructor(
    readonly fault: Fault,
    readonly refused: Refused<From>,
  ) {
    super(fault.message);
  }
}

/**
 * A proxy whose server has crashed answers like a server that has forgotten the session. Only the
 * second takes a new handshake at once, so the refusal is proof only if the first one succeeds.
 */
function renewed(connection: Connection, { fault, refused }: NotRun<unknown>): Observable<unknown> {
  return connection.snapshot$.pipe(
    first(
      ({ lease, failures, state }) =>
        failures > refused.failures || state === 'closed' || lease?.retired === false,
    ),
    map(({ lease, failures, error }) => {
      const isLockedOut = fault.code === 'unauthorized' && error?.code === 'unauthorized';
      if (isLockedOut || (lease && failures === refused.failures)) return;
      const note = ' The server then took no new session, so the request was not sent again.';
      throw fault.with({ notRun: false, once: undefined }, 'interrupted', note);
    }),
  );
}

/** Emits when the request is to be sent again. */
function pause({ fault, refused: { lease } }: NotRun<unknown>, resends: number) {
  const { once } = Fault.traitsOf(fault);
  if (once === 'headers') return lease.freshness.refresh().pipe(catchError(() => of(0)));
  return once || lease.retired ? of(0) : timer(backoffMs(resends, FIRST_WAIT_MS, MAX_WAIT_MS));
}

/**
 * Sends a request again after a refusal that proves that it did not run. Nothing else in rxmcp does so unasked.
 *
 * @param sendFrom - Gets the reasons of the refusals so far. Some are accepted only once.
 */
export function resendIfNotRun<T, From>(
  connection: Connection,
  sendFrom: (from: From, refusals: readonly string[]) => Observable<T>,
  refusals: readonly string[] = [],
): MonoTypeOperatorFunction<T> {
  return catchError((error: unknown) => {
    if (!(error instanceof NotRun)) throw error;
    const { fault, refused } = error as NotRun<From>;
    const { once } = Fault.traitsOf(fault);
    const isRepeated = once !== undefined && refusals.includes(once);
    // A second forgotten session is not looked into, so nothing is known of that request.
    if (isRepeated && once === 'session') throw fault;
    const all = [...refusals, once ?? 'unwritten'];
    return (once === 'session' ? renewed(connection, error) : of(0)).pipe(
      concatMap(() => {
        refused.onProof?.();
        if (isRepeated) throw fault;
        return pause(error, all.length);
      }),
      concatMap(() => sendFrom(refused.from, all).pipe(resendIfNotRun(connection, sendFrom, all))),
    );
  });
}
