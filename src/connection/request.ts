import { catchError, concatMap, defer, first, map, tap, timer, type Observable } from 'rxjs';
import { abortOn } from '../core/abortOn.js';
import { hasCode, McpClientError } from '../core/errors.js';
import { Fault } from '../core/fault.js';
import { WAITED_MS, type WaitedOptions } from '../core/time.js';
import type { RequestOptions } from '../core/tool.js';
import type { Connection } from './connection.js';
import type { Lease } from './lease.js';
import type { Snapshot } from './snapshot.js';

/** A server that keeps rejecting a request's session has some other quarrel with it. */
const MAX_RENEWALS = 3;
/** For a link that refuses a request just before it is seen to have closed. */
const RESEND_MS = 50;

/** The session to use, or nothing while there is one to wait for. Throws if there will be none. */
function usable({ state, lease, error }: Snapshot): Lease | undefined {
  if (error && (state === 'failed' || state === 'closed')) throw error;
  return lease?.retired ? undefined : lease;
}

function checkTimeout(timeoutMs: unknown, connection: string): void {
  if (timeoutMs === undefined || (typeof timeoutMs === 'number' && timeoutMs > 0)) return;
  throw new McpClientError('config', 'timeoutMs must be a number above 0.', { connection });
}

/**
 * Sends a request on the connection's session, within its deadline. It waits for a server that is
 * not ready, and is sent again only when it provably did not run.
 */
export function request<T>(
  connection: Connection,
  what: string,
  run: (lease: Lease) => Observable<T>,
  options: RequestOptions & WaitedOptions = {},
): Observable<T> {
  const send = (lease: Lease, renewals: number): Observable<T> =>
    lease.use(run(lease)).pipe(
      catchError((error: unknown) => {
        const { notRun, expired } = Fault.traitsOf(error);
        if (!notRun || (expired && renewals >= MAX_RENEWALS)) throw error;
        const again = () => whenReady(expired ? renewals + 1 : renewals);
        return lease.retired ? again() : timer(RESEND_MS).pipe(concatMap(again));
      }),
    );

  const whenReady = (renewals: number): Observable<T> => {
    const lease = usable(connection.snapshot);
    if (lease) return send(lease, renewals);
    return connection.snapshot$.pipe(
      map(usable),
      first(Boolean),
      concatMap((next) => send(next, renewals)),
    );
  };

  const doubtTheLink = (error: unknown) => {
    if (hasCode(error, 'timeout') || hasCode(error, 'interrupted'))
      connection.snapshot.lease?.doubts.next();
  };

  return defer(() => {
    checkTimeout(options.timeoutMs, connection.name);
    connection.start();
    return whenReady(0).pipe(
      connection.limit(what, options.timeoutMs, options[WAITED_MS]),
      tap({ error: doubtTheLink }),
    );
  }).pipe(abortOn(options.signal, connection.name));
}
