import type { RequestId } from '@modelcontextprotocol/client';
import type { Subscription } from 'rxjs';
import { hasCode } from '../../core/errors.js';
import { isRecord } from '../../core/values.js';
import { GOODBYE_MS } from '../link.js';
import { isType, skim, type HttpResponse } from './client.js';
import { pause, type Endpoint } from './endpoint.js';
import { shownUrl } from './headers.js';
import { isEventStream, readEvents, readJson, REOPEN_MS, type Resumption } from './responseBody.js';

/** Reads a request's response, and resumes its stream where the server has offered that. Rejects if no reply comes. */
export async function awaitReply(
  { host, remote }: Endpoint,
  id: RequestId,
  first: HttpResponse,
  scope: Subscription,
  resume: (resumption: Resumption) => Promise<HttpResponse>,
): Promise<void> {
  const streamed = isEventStream(first);
  if (!streamed && !isType(first, 'application/json')) {
    void skim(first);
    const type = first.header('content-type') ?? 'no content';
    const text = `got ${type} from ${shownUrl(remote.url)}, which is not an MCP reply. Check the URL.`;
    throw host.fault('protocol', text, { status: first.status });
  }

  const resumption: Resumption = {};
  const questions: unknown[] = [];
  let response: HttpResponse | undefined = first;
  let answered = false;
  let lingering: ReturnType<typeof setTimeout> | undefined;
  const receive = (message: unknown) => {
    if (isRecord(message) && 'id' in message) {
      if ('method' in message) questions.push(message.id);
      else answered ||= String(message.id) === String(id);
      // A server need not end the stream after its reply.
      if (answered && streamed && !response?.complete)
        lingering ??= setTimeout(() => scope.unsubscribe(), GOODBYE_MS);
    }
    host.message(message);
  };

  let cause: unknown;
  try {
    while (response) {
      try {
        await (streamed
          ? readEvents(response, resumption, host, receive)
          : readJson(response, host, receive));
      } catch (error) {
        if (hasCode(error, 'too-large')) throw error;
        cause = error;
      }
      if (answered || scope.closed) return;
      if (resumption.lastEventId === undefined) break;
      // A server that ends a stream on purpose says when to come back; a break is looked into at once.
      await pause(cause ? REOPEN_MS : (resumption.retryMs ?? REOPEN_MS), scope);
      response = await resume(resumption).then(
        (again) => (isEventStream(again) ? again : void skim(again)),
        () => undefined,
      );
    }
    throw host.fault('interrupted', 'lost a response before its end.', { cause });
  } finally {
    clearTimeout(lingering);
    // The server would withdraw its open questions on this stream, which is gone.
    for (const requestId of questions) {
      host.message({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
    }
  }
}
