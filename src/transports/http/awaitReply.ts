import type { RequestId } from '@modelcontextprotocol/client';
import type { Subscription } from 'rxjs';
import { McpClientError } from '../../model/errors.js';
import { Fault } from '../../model/fault.js';
import { excerpt } from '../../data/text.js';
import { isRecord } from '../../data/values.js';
import { GOODBYE_MS } from '../goodbye.js';
import type { Origin } from '../link.js';
import { ReopenDelay } from '../reopenDelay.js';
import { isType, skim, type HttpResponse } from './client.js';
import { pause, type Endpoint } from './endpoint.js';
import { eventReader, guessingReader, isEventStream, jsonReader } from './responseBody.js';
import type { Resumption } from './responseBody.js';

/** How often in a row the way to a stream may fail before its request does. */
const MAX_FAILED_RESUMES = 2;

/** A request whose response has begun. */
export interface Awaited {
  readonly id: RequestId;
  readonly origin: Origin;
  readonly scope: Subscription;
  /** Absent where streams cannot be resumed. */
  readonly resume: ((resumption: Resumption) => Promise<HttpResponse>) | undefined;
}

/** Whether a message is the reply to this request. Some servers quote a number as a string. */
export function isReplyTo(id: RequestId, message: unknown): boolean {
  if (!isRecord(message) || typeof message.method === 'string') return false;
  const hasOutcome = message.result !== undefined || message.error !== undefined;
  return hasOutcome && (message.id === id || message.id === String(id));
}

/** Opens a stream that has ended again, after the wait that its server has asked for. Gives nothing if that is not to be. */
async function reopen({ scope, resume }: Awaited, resumption: Resumption, waitMs: () => number) {
  if (!resume || resumption.lastEventId === undefined) return undefined;
  for (let failures = 0; failures <= MAX_FAILED_RESUMES; failures++) {
    await pause(Math.max(resumption.retryMs ?? 0, waitMs()), scope);
    const response = await resume(resumption).catch((error: unknown) => Fault.traitsOf(error));
    if (!('read' in response)) {
      if (response.notRun ?? response.permanent) break;
    } else if (isEventStream(response)) return response;
    else {
      void skim(response);
      if (response.status < 500) break;
    }
  }
  return undefined;
}

/** Reads a request's response, and resumes its stream where the server has offered that. Rejects if no reply comes. */
export async function awaitReply(endpoint: Endpoint, request: Awaited, first: HttpResponse) {
  const { host } = endpoint;
  const { id, origin, scope } = request;
  const resumption: Resumption = {};
  let response: HttpResponse | undefined = first;
  let answered = false;
  let lingering: ReturnType<typeof setTimeout> | undefined;

  const receive = (given: unknown) => {
    // An error in this request's own response is its reply, whatever id it quotes.
    const isOwnError = isRecord(given) && given.error && (given.id ?? null) === null;
    const message = isOwnError ? { ...given, jsonrpc: '2.0', id } : given;
    answered ||= isReplyTo(id, message);
    // A server need not end the stream after its reply.
    if (answered && !response?.complete)
      lingering ??= setTimeout(() => scope.unsubscribe(), GOODBYE_MS);
    host.message(message, origin);
  };
  const notMcp = (text: string) => {
    const type = first.header('content-type') ?? 'no content';
    const said = excerpt(host.secrets.redact(text.trim()));
    const what = `got ${type} from ${endpoint.where}${said && ` (${said})`}`;
    const { status } = first;
    return host.fault('protocol', `${what}, which is not an MCP reply. Check the URL.`, { status });
  };
  // A server of the older transport may open its stream for any method.
  const refuseSse = (event: string) => {
    if (event === 'endpoint') throw notMcp('the start of an SSE session');
  };
  const readerOf = (each: HttpResponse) => {
    if (isEventStream(each)) return eventReader(resumption, host, receive, refuseSse);
    if (isType(each, 'application/json')) return jsonReader(host, receive);
    return guessingReader(resumption, host, receive, notMcp);
  };

  let cause: unknown;
  let delay: ReopenDelay | undefined;
  try {
    while (response) {
      const before = resumption.lastEventId;
      try {
        const reader = readerOf(response);
        await response.read(reader.feed);
        reader.end?.();
      } catch (error) {
        if (error instanceof McpClientError) throw error;
        cause = error;
      }
      if (answered || scope.closed) return;
      let hadNews = resumption.lastEventId !== before;
      response = await reopen(request, resumption, () => {
        delay ??= new ReopenDelay();
        delay.opening();
        const waitMs = delay.nextMs(hadNews);
        hadNews = false;
        return waitMs;
      });
    }
    throw host.fault('interrupted', 'lost a response before its end.', { cause });
  } finally {
    clearTimeout(lingering);
  }
}
