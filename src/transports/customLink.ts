import type { RequestId, Transport } from '@modelcontextprotocol/client';
import { lastValueFrom, timer } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { isRecord } from '../data/values.js';
import { serialize, structuredResultIn } from './framing.js';
import { neverSent } from './http/client.js';
import { GOODBYE_MS, settleWithin } from './goodbye.js';
import { requestId, type Link, type LinkHost } from './link.js';
import { MAX_DEPTH } from '../data/nesting.js';

/** The SDK's stdio transport takes up to four seconds to end a stubborn child. */
const CLOSE_MS = 5000;
const THROTTLED_MS = 500;

const isUnsafe = (value: number | bigint) => Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER;

/** Whether data has a leaf that passes a test. */
function holds(value: unknown, test: (leaf: unknown) => boolean, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return test(value);
  return depth < MAX_DEPTH && Object.values(value).some((each) => holds(each, test, depth + 1));
}

/**
 * What an SDK transport's error means. It goes by shape, since 1.x has other classes, and a caller
 * who uses `require` has other copies of them.
 */
function classify(cause: unknown, host: LinkHost): Fault {
  const { code, status: given } = Object(cause) as { code?: unknown; status?: unknown };
  // The SSE transports give a status only in words.
  const quoted = /\(HTTP (\d{3})\)/.exec(messageOf(cause))?.[1];
  const status = quoted ? Number(quoted) : (given ?? code);
  const text = `failed in its transport: ${messageOf(cause)}`;
  const unauthorized = cause instanceof Error && cause.constructor.name === 'UnauthorizedError';
  const isHttp = typeof status === 'number' && status >= 300 && status < 600;
  if (status === 429) return host.fault('connect', text, { cause, notRun: true, status });
  if (isHttp && !unauthorized) {
    if (status === 401 || status === 403)
      return host.fault('unauthorized', text, { cause, status, permanent: true });
    return host.fault(status >= 500 ? 'interrupted' : 'protocol', `${text}.`, { cause, status });
  }
  let fault;
  if (unauthorized) fault = host.fault('unauthorized', text, { cause, permanent: true });
  else if (code === 'ENOENT' || code === 'EACCES')
    fault = host.fault('connect', text, { cause, permanent: true });
  else if (neverSent(cause)) fault = host.fault('connect', text, { cause, notRun: true });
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
  const rethrow = async (cause: unknown) => {
    const fault = classify(cause, host);
    // These transports do not pass `Retry-After` on.
    if (Fault.traitsOf(fault).status === 429) await lastValueFrom(timer(THROTTLED_MS));
    throw fault;
  };
  const gone = (cause?: unknown) =>
    host.broken(host.fault('connect', 'was closed by its transport.', { cause }));

  transport.onmessage = (message) => {
    if (isRecord(message) && !('method' in message)) streams.delete(message.id as RequestId);
    if (holds(structuredResultIn(message), (leaf) => typeof leaf === 'number' && isUnsafe(leaf)))
      host.warn(
        'A result has an integer past 2^53, which its transport may have rounded. The built-in transports keep the digits.',
      );
    host.message(message);
  };
  transport.onclose = gone;
  transport.onerror = (error) => {
    // The SDK's SSE transport would reconnect by itself, into a session that has had no handshake.
    if (error.constructor.name === 'SseError') gone(error);
    // This is all that 1.x says of a broken response, and it does not say whose.
    else if (!streamPerRequest && error.message.startsWith('SSE stream disconnected')) gone(error);
  };

  return {
    streamPerRequest,
    get hasSession() {
      return transport.sessionId !== undefined;
    },
    start: () => transport.start().catch(rethrow),
    setProtocolVersion: (version) => transport.setProtocolVersion?.(version),
    abandon(id) {
      streams.get(id)?.abort();
      streams.delete(id);
    },

    async send(given, { headers }) {
      // A caller's mistake must not look like a failure of the transport, and one in memory passes
      // on the very object, with its `undefined` members.
      const message = JSON.parse(serialize(given, host)) as typeof given;
      if (holds(given, (leaf) => typeof leaf === 'bigint' && isUnsafe(leaf))) {
        const text =
          'cannot send an integer past 2^53, since a transport of the SDK would round it.';
        throw host.fault('invalid-arguments', text);
      }
      const id = requestId(message);
      if (id === undefined || !streamPerRequest) return transport.send(message).catch(rethrow);
      const controller = new AbortController();
      streams.set(id, controller);
      const onRequestStreamEnd = () => {
        if (streams.has(id))
          host.failed(id, host.fault('interrupted', 'lost a response before its end.'));
      };
      return transport
        .send(message, { headers, requestSignal: controller.signal, onRequestStreamEnd })
        .catch((cause: unknown) => (streams.delete(id), rethrow(cause)));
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
