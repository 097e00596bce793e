import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { EMPTY, filter, Observable, Subject, takeUntil } from 'rxjs';
import { announceChanges } from '../../server/changes.js';
import type { GatewayServer } from '../../server/gatewayServer.js';
import { EXIT } from '../exit.js';
import type { Gateway } from './gateway.js';
import type { HostQuestions } from './hostQuestions.js';
import { followListen, isListen } from './listens.js';
import { NO_MESSAGE, StdioWire } from './stdioWire.js';

/** Serves one host until it closes stdin, and then emits the exit code. */
export function onStdio(
  { offer, newServer, io, warn }: Gateway,
  questions: HostQuestions,
): Observable<number> {
  return new Observable((subscriber) => {
    // After a probe, the SDK may replace the server with one for the other protocol version.
    let server: GatewayServer | undefined;
    const follow = announceChanges(offer, (event) => server?.subscriptions.announce(event));
    const cancelled$ = new Subject<unknown>();

    // The server itself follows a list, once the host has asked for that.
    const listen = (message: JSONRPCMessage & { id: unknown; params: unknown }) =>
      followListen(message, (topic) => (typeof topic === 'object' ? follow(topic) : EMPTY)).pipe(
        filter((_, index) => index === 0),
        takeUntil(cancelled$.pipe(filter((id) => id === message.id))),
      );
    const receive = (message: JSONRPCMessage) => {
      const deliver = () => transport.onmessage?.(message);
      questions.hear(message);
      if (isListen(message)) return subscriber.add(listen(message).subscribe(deliver));
      if ('method' in message && message.method === 'notifications/cancelled')
        cancelled$.next(message.params?.requestId);
      deliver();
    };
    const transport = new StdioWire(io, receive, () => subscriber.next(EXIT.ok));

    const serving = serveStdio(() => (server = newServer(offer)), {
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
