import { platform } from '#platform';
import { messageOf } from '../model/errors.js';
import type { Fault } from '../model/fault.js';
import type { HeaderSource, SocketRules } from './address.js';
import { deliver, exceeds, MAX_UNREAD_BYTES, notReading } from './framing.js';
import { serialize, skipText, tooLarge } from './framing.js';
import { networkCode } from './http/client.js';
import { headersFor, shownUrl } from './http/headers.js';
import { certificateAdvice } from './http/httpFaults.js';
import { GOODBYE_MS, settleWithin } from './goodbye.js';
import { requestId, type Link, type LinkHost } from './link.js';

const OPEN = 1;

function socketFault(url: URL, cause: unknown, host: LinkHost): Fault {
  const code = networkCode(cause);
  if (code === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH') return tooLarge(host);
  const why = cause === undefined ? '' : ` (${code ?? messageOf(cause)})`;
  const wasAnswered = /response: \d+$/.test(messageOf(cause));
  const advice = wasAnswered ? 'Check the URL.' : 'Check that the server is running.';
  return /response: 40[13]$/.test(messageOf(cause))
    ? host.fault('unauthorized', `was refused by ${shownUrl(url)}${why}. Check its credentials.`, {
        cause,
        permanent: true,
      })
    : host.fault(
        'connect',
        `has no WebSocket to ${shownUrl(url)}${why}. ${certificateAdvice(code) ?? advice}`,
        { cause },
      );
}

/** A server behind a WebSocket with the subprotocol `mcp`, with one message in each frame. */
export async function webSocketLink(
  url: URL,
  headers: HeaderSource | undefined,
  rules: SocketRules,
  host: LinkHost,
): Promise<Link> {
  const own = await (host.user?.headers(undefined) ?? headersFor(headers, undefined, host));
  const open = await platform.socket(url, own, rules, host);
  let socket: ReturnType<typeof open> | undefined;
  let closed: Promise<void> | undefined;

  return {
    start: () =>
      new Promise((resolve) => {
        const opened = (socket = open());
        opened.binaryType = 'arraybuffer';
        opened.addEventListener('open', resolve);
        opened.addEventListener('message', ({ data }) => {
          const text =
            typeof data === 'string' ? data : new TextDecoder().decode(data as ArrayBuffer);
          if (exceeds(text, host.maxMessageBytes)) host.broken(tooLarge(host));
          else if (!deliver(text, host, (message) => host.message(message))) skipText(text, host);
        });
        opened.addEventListener('error', ({ error }) => host.broken(socketFault(url, error, host)));
        closed = new Promise((done) => opened.addEventListener('close', done));
        void closed.then(() => host.broken(socketFault(url, undefined, host)));
      }),

    send: (message) =>
      new Promise((resolve) => {
        if (socket?.readyState !== OPEN) {
          throw host.fault('connect', 'has a WebSocket that is closing.', { notRun: true });
        }
        if (socket.bufferedAmount > MAX_UNREAD_BYTES) {
          if (requestId(message) === undefined) host.broken(notReading(host));
          throw notReading(host);
        }
        socket.send(serialize(message, host));
        resolve();
      }),

    async close() {
      socket?.close();
      if (closed) await settleWithin(GOODBYE_MS, closed);
    },
  };
}
