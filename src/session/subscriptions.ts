import type { SubscriptionFilter } from '@modelcontextprotocol/client';
import {
  catchError,
  concat,
  defer,
  filter,
  finalize,
  lastValueFrom,
  map,
  merge,
  NEVER,
  Observable,
  of,
  repeat,
  switchMap,
  tap,
  timer,
} from 'rxjs';
import { ask, type Channel } from './channel.js';

const RELISTEN_MS = 100;
const MAX_RELISTEN_MS = 30_000;

/** One `subscriptions/listen` stream: emits what the server agrees to send, and completes when the stream ends. */
function listenOnce({ client, faults, requestTimeoutMs }: Channel, wanted: SubscriptionFilter) {
  return new Observable<SubscriptionFilter>((subscriber) => {
    const controller = new AbortController();
    client
      .listen(wanted, {
        signal: controller.signal,
        timeout: Math.min(requestTimeoutMs, MAX_RELISTEN_MS),
      })
      .then(({ honoredFilter, closed }) => {
        subscriber.next(honoredFilter);
        return closed;
      })
      .then(
        () => subscriber.complete(),
        (error: unknown) => subscriber.error(faults.translate(error, 'subscriptions/listen')),
      );
    return () => controller.abort();
  });
}

/**
 * Keeps a modern server's notifications coming, and emits each time that the stream is opened. Only
 * the first failure is an error; a later one shows that the server is gone, and ends the session.
 */
export function listen(
  channel: Channel,
  wanted: SubscriptionFilter,
): Observable<SubscriptionFilter> {
  return defer(() => {
    let openedAt: number | undefined;
    let waitMs = 0;
    const wait = () => {
      const wasBrief = Date.now() - (openedAt ?? 0) < waitMs + RELISTEN_MS;
      waitMs = wasBrief ? Math.min(2 * waitMs + RELISTEN_MS, MAX_RELISTEN_MS) : RELISTEN_MS;
      return timer(waitMs);
    };
    return listenOnce(channel, wanted).pipe(
      tap(() => (openedAt = Date.now())),
      repeat({ delay: wait }),
      catchError((cause: unknown) => {
        if (openedAt === undefined) throw cause;
        channel.inbox.lost.next(
          channel.faults.make('connect', 'lost its notification stream.', { cause }),
        );
        return NEVER;
      }),
    );
  });
}

/** Makes the `watch` of a session. */
export function resourceWatcher(channel: Channel): (uri: string) => Observable<unknown> {
  const { client, wire, inbox, faults, requestTimeoutMs } = channel;
  /** On HTTP, a new subscription could overtake the end of the last one. */
  const endings = new Map<string, Promise<unknown>>();

  const unsubscribe = (uri: string) => {
    const request = ask(channel, 'resources/unsubscribe', (options) =>
      client.unsubscribeResource(
        { uri },
        { ...options, timeout: Math.min(requestTimeoutMs, options.timeout) },
      ),
    );
    const ending = lastValueFrom(request).catch(() => undefined);
    endings.set(uri, ending);
    void ending.then(() => endings.get(uri) === ending && endings.delete(uri));
  };

  const legacy = (uri: string) =>
    defer(() => endings.get(uri) ?? of(undefined)).pipe(
      switchMap(() =>
        concat(
          ask(channel, 'resources/subscribe', (options) =>
            client.subscribeResource({ uri }, options),
          ),
          NEVER,
        ).pipe(finalize(() => unsubscribe(uri))),
      ),
    );

  const modern = (uri: string) =>
    listen(channel, { resourceSubscriptions: [uri] }).pipe(
      map(({ resourceSubscriptions }) => {
        if (!resourceSubscriptions?.includes(uri))
          throw faults.make('protocol', `declined to report updates of ${uri}.`);
      }),
    );

  // A server may name a part of the resource that was subscribed to.
  const concerns = (uri: string) => (updated: string) =>
    updated === uri || updated.startsWith(uri.endsWith('/') ? uri : `${uri}/`);

  return (uri) =>
    merge(inbox.updatedUris.pipe(filter(concerns(uri))), wire.modern ? modern(uri) : legacy(uri));
}
