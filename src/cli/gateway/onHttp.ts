import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { Observable } from 'rxjs';
import { UsageError } from '../exit.js';
import type { Terminal } from '../terminal.js';
import type { Gateway } from './gateway.js';
import { httpHandler } from './httpHandler.js';

const LOOPBACK = '127.0.0.1';
/** A host that has read nothing of a response for this long is hung up on, since what it has not read is held. */
const MAX_STALL_MS = 120_000;

/** Serves on a loopback port until it is unsubscribed. */
export function onHttp(gateway: Gateway, port: number, terminal: Terminal): Observable<never> {
  return new Observable((subscriber) => {
    const given = gateway.io.env.RXMCP_TOKEN?.trim();
    const token = given || randomBytes(32).toString('base64url');
    const handler = httpHandler(gateway, token);
    const server = createServer((request, response) => void handler.handle(request, response));
    // With a listener, Node no longer closes a socket that has timed out: that of a long call must stay.
    server.setTimeout(
      MAX_STALL_MS,
      (socket: Socket) => socket.writableLength > 0 && socket.destroy(),
    );
    server.on('error', ({ code }: NodeJS.ErrnoException) =>
      subscriber.error(
        new UsageError(`Port ${port} cannot be used (${code}). Give --http another.`),
      ),
    );
    server.listen(port, LOOPBACK, () => {
      terminal.note(`Serving at http://${LOOPBACK}:${(server.address() as AddressInfo).port}/mcp`);
      if (!given)
        terminal.note(`Send this header, or set RXMCP_TOKEN:\nAuthorization: Bearer ${token}`);
    });
    return () => {
      server.close();
      void handler.close().then(() => server.closeAllConnections());
    };
  });
}
