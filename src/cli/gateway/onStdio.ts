import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { EMPTY, filter, map, mergeMap, Observable, Subject, takeUntil } from 'rxjs';
import { announceChanges } from '../../server/changes.js';
import type { GatewayServer } from '../../server/gatewayServer.js';
import { EXIT } from '../exit.js';
import type { Gateway } from './gateway.js';
import { followListen, isListen } from './listens.js';
import { NO_MESSAGE, StdioWire } from './stdioWire.js';

const cancels = (id: unknown) => (message: JSONRPCMessage) =>
  'method' in message &&
  message.method === 'notifications/cancelled' &&
  message.params?.requestId === id;

/** Serves one host until it closes stdin, and then emits the exit code. */
export function onStdio({ offer, newServer, io, warn }: Gateway): Observable<number> {
  return new Observable((subscriber) => {
    const received$ = new Subject<JSONRPCMessage>();
    const transport = new StdioWire(
      io,
      (message) => received$.next(message),
      () => subscriber.next(EXIT.ok),
    );
    // After a probe, the SDK may replace the server with one for the other protocol version.
    let server: GatewayServer | undefined;
    const follow = announceChanges(offer, (event) => server?.subscriptions.announce(event));
    const deliver = (message: JSONRPCMessage) => transport.onmessage?.(message);

    const listen = (message: JSONRPCMessage & { id: unknown; params: unknown }) =>
      followListen(message, (topic) => (typeof topic === 'object' ? follow(topic) : EMPTY)).pipe(
        filter((_, index) => index === 0),
        map(() => message),
        takeUntil(received$.pipe(filter(cancels(message.id)))),
      );
    subscriber.add(
      received$
        .pipe(mergeMap((message) => (isListen(message) ? listen(message) : [message])))
        .subscribe(deliver),
    );

    const serving = serveStdio(() => (server = newServer()), {
      transport,
      // These quote the message, which may hold a secret.
      onerror: ({ name, message }) =>
        warn(
          name.startsWith('Zod') || message.startsWith('Unknown message') ? NO_MESSAGE : message,
        ),
    });
    return () => void serving.close();
  });
}
