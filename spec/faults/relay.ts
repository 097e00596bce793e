import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { onCleanUp } from '../support/servers.js';

/**
 * A way to a loopback server that can go silent, as when a router forgets a connection: the sockets
 * stay open and nothing arrives. Sockets that are opened later work.
 */
export async function relayTo(target: string) {
  const url = new URL(target);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  const relay = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay());
      from.on('error', () => to.destroy()).pipe(to);
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });
  url.port = String(relay.address().port);
  return { url: url.href, silence: () => sockets.forEach((socket) => socket.unpipe().resume()) };
}
