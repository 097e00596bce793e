import { catchError, concat, defer, filter, finalize, lastValueFrom, map, merge } from 'rxjs';
import { NEVER, of, switchMap, takeUntil, type Observable } from 'rxjs';
import { after } from '../rx/time.js';
import type { Channel } from './channel.js';
import { forUsers } from './forUsers.js';
import { listen } from './listen.js';

/** A server may name a part of the resource that was subscribed to. */
const concerns = (uri: string, updated: unknown) =>
  typeof updated === 'string' &&
  (updated === uri || updated.startsWith(uri.endsWith('/') ? uri : `${uri}/`));

/** Makes the `watch` of a session. */
export function resourceWatcher(channel: Channel): (uri: string) => Observable<unknown> {
  const { rpc, inbox, check, faults, requestTimeoutMs } = channel;
  /** On HTTP, a new subscription could overtake the end of the last one. */
  const endings = new Map<string, Promise<unknown>>();

  const unsubscribe = (uri: string) => {
    const request$ = rpc.request('resources/unsubscribe', { uri });
    const ending = lastValueFrom(request$.pipe(takeUntil(after(requestTimeoutMs)))).catch(() => 0);
    endings.set(uri, ending);
    void ending.then(() => endings.get(uri) === ending && endings.delete(uri));
  };

  const legacy = (uri: string) =>
    defer(() => endings.get(uri) ?? of(undefined)).pipe(
      switchMap(() =>
        concat(rpc.request('resources/subscribe', { uri }), NEVER).pipe(
          finalize(() => unsubscribe(uri)),
        ),
      ),
      catchError((error: unknown) => check.explain(error)),
    );

  const modern = (uri: string) =>
    listen(channel, { resourceSubscriptions: [uri] }).pipe(
      map(({ resourceSubscriptions: agreed }) => {
        if (!Array.isArray(agreed) || !agreed.includes(uri))
          throw faults.make('protocol', `declined to report updates of ${uri}.`);
      }),
    );

  return (uri) => {
    const updates$ = inbox.notifications.pipe(
      filter(({ method }) => method === 'notifications/resources/updated'),
      filter(({ params }) => concerns(uri, params.uri)),
    );
    const subscription$ = rpc.isModern ? modern(uri) : merge(inbox.gaps, legacy(uri));
    return merge(updates$, subscription$).pipe(catchError(forUsers));
  };
}
