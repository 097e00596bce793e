import type { RequestId, Transport } from '@modelcontextprotocol/client';
import { messageOf } from '../core/errors.js';
import type { Fault } from '../core/fault.js';
import { neverSent } from './http/client.js';
import { requestId, serialize, settleWithin, type Link, type LinkHost } from './link.js';

const GOODBYE_MS = 1000;
/** The SDK's stdio transport takes up to four seconds to end a stubborn child. */
const CLOSE_MS = 5000;

/**
 * What an SDK transport's error means. It goes by shape, since 1.x has other classes, and a caller
 * who uses `require` has other copies of them.
 */
function classify(cause: unknown, transport: Transport, host: LinkHost): Fault {
  const { code, status = code } = Object(cause) as { code?: unknown; status?: unknown };
  const text = `failed in its transport: ${messageOf(cause)}`;
  const unauthorized = cause instanceof Error && cause.constructor.name === 'UnauthorizedError';
  const expired = transport.sessionId !== undefined && (status === 404 || status === 400);
  let fault;
  if (unauthorized || status === 401)
    fault = host.fault('unauthorized', text, { cause, permanent: true });
  else if (code === 'ENOENT' || code === 'EACCES')
    fault = host.fault('connect', text, { cause, permanent: true });
  else if (expired || neverSent(cause))
    fault = host.fault('connect', text, { cause, expired, notRun: true });
  else return host.fault('interrupted', `${text}.`, { cause });
  host.stale(fault);
  return fault;
}

/** Any transport of the SDK, 1.x or 2.x, as a link. */
export function customLink(
  transport: Transport & { terminateSession?(): Promise<void> },
  host: LinkHost,
): Link {
  const streams = new Map<RequestId, AbortController>();
  const streamPerRequest = transport.hasPerRequestStream === true;
  const rethrow = (cause: unknown) => Promise.reject(classify(cause, transport, host));
  const gone = (cause?: unknown) =>
    host.broken(host.fault('connect', 'was closed by its transport.', { cause }));

  transport.onmessage = (message) => {
    if (!('method' in message) && message.id !== undefined) streams.delete(message.id);
    host.message(message);
  };
  transport.onclose = gone;
  transport.onerror = (error) => {
    // The SDK's SSE transport would reconnect by itself, into a session that has had no handshake.
    if (error.constructor.name === 'SseError') gone(error);
  };

  return {
    streamPerRequest,
    start: () => transport.start().catch(rethrow),
    setProtocolVersion: (version) => transport.setProtocolVersion?.(version),
    abandon(id) {
      streams.get(id)?.abort();
      streams.delete(id);
    },

    async send(message, { headers }) {
      // Otherwise a caller's mistake would look like a failure of the transport.
      serialize(message, host);
      const id = requestId(message);
      if (id === undefined || !streamPerRequest) return transport.send(message).catch(rethrow);
      const controller = new AbortController();
      streams.set(id, controller);
      const onRequestStreamEnd = () => {
        host.failed(id, host.fault('interrupted', 'lost a response before its end.'));
      };
      return transport
        .send(message, { headers, requestSignal: controller.signal, onRequestStreamEnd })
        .catch(rethrow);
    },

    async close() {
      await settleWithin(
        GOODBYE_MS,
        Promise.resolve().then(() => transport.terminateSession?.()),
      );
      await settleWithin(
        CLOSE_MS,
        Promise.resolve().then(() => transport.close()),
      );
    },
  };
}
