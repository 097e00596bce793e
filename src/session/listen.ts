import type { SubscriptionFilter } from '@modelcontextprotocol/client';
import { catchError, defer, EMPTY, filter, ignoreElements, map, merge, of, repeat } from 'rxjs';
import { take, takeUntil, takeWhile, tap, timer, type Observable } from 'rxjs';
import { hasCode, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { RPC } from '../model/rpcCodes.js';
import { afterSilence } from '../rx/time.js';
import { isRecord } from '../data/values.js';
import { ReopenDelay } from '../transports/reopenDelay.js';
import type { Channel } from './channel.js';
import type { Fields } from './fields.js';
import { ping } from './ping.js';
import type { Caller } from '../model/session.js';

/** Where a notification names, in `_meta`, the request whose stream it belongs to. */
export const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId';

/** One `subscriptions/listen` stream: emits what the server agrees to send, and completes when the stream ends. */
export function listenOnce(channel: Channel, wanted: Fields, caller?: Caller): Observable<Fields> {
  const { rpc, inbox, check, faults, requestTimeoutMs } = channel;
  const id = `listen:${rpc.nextId()}`;
  const notices = (method: string, idIn: (params: Fields) => unknown) =>
    inbox.notifications.pipe(filter((each) => each.method === method && idIn(each.params) === id));
  const acknowledged$ = notices(
    'notifications/subscriptions/acknowledged',
    ({ _meta }) => isRecord(_meta) && _meta[SUBSCRIPTION_ID],
  ).pipe(take(1));
  const unanswered$ = afterSilence(requestTimeoutMs).pipe(
    map(() => {
      throw faults.make('timeout', 'did not acknowledge subscriptions/listen.');
    }),
    takeUntil(acknowledged$),
  );
  const ended$ = merge(
    notices('notifications/cancelled', ({ requestId }) => requestId),
    rpc.request(
      'subscriptions/listen',
      { notifications: wanted },
      { caller, isOptional: caller !== undefined },
      id,
    ),
  ).pipe(catchError((error: unknown) => check.explain(error)));
  const agreed$ = acknowledged$.pipe(map(({ params }) => Object(params.notifications) as Fields));
  // In this order, since a transport in memory answers before `send` returns.
  return merge(unanswered$, agreed$, ended$.pipe(map(() => undefined))).pipe(
    takeWhile((agreed) => agreed !== undefined),
  );
}

/** A stream that cannot be opened says nothing of the session by itself, so the server is asked whether it is there. */
function checkServer(channel: Channel, cause: unknown): Observable<never> {
  const { host, inbox, faults, requestTimeoutMs } = channel;
  return ping(channel).pipe(
    tap(() => host.warnOnce(`The stream of notifications is held up. ${messageOf(cause)}`)),
    catchError(() =>
      of(inbox.lost.error(faults.make('connect', 'lost its notification stream.', { cause }))),
    ),
    ignoreElements(),
    takeUntil(afterSilence(requestTimeoutMs)),
  );
}

/**
 * Keeps a modern server's notifications coming, and emits what it agrees to send each time that the
 * stream is opened. It fails only if the server refuses to open it at all.
 */
export function listen(channel: Channel, wanted: SubscriptionFilter): Observable<Fields> {
  return defer(() => {
    const delay = new ReopenDelay();
    let everOpened = false;
    let isOpen = false;
    return defer(() => {
      isOpen = false;
      delay.opening();
      return listenOnce(channel, wanted);
    }).pipe(
      tap(() => (isOpen = everOpened = true)),
      catchError((error: unknown) => {
        const { status = 0, rpcCode } = Fault.traitsOf(error);
        const isRefused =
          hasCode(error, 'protocol') && status < 500 && rpcCode !== RPC.internalError;
        if (isRefused && !everOpened) throw error;
        return isOpen || channel.rpc.broken ? EMPTY : checkServer(channel, error);
      }),
      repeat({ delay: () => timer(delay.nextMs()) }),
    );
  });
}
