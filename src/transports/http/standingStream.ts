import type { Subscription } from 'rxjs';
import { McpClientError } from '../../core/errors.js';
import { Fault } from '../../core/fault.js';
import { skim, type HttpResponse } from './client.js';
import { pause, type Endpoint } from './endpoint.js';
import { isEventStream, readEvents, REOPEN_MS, type Resumption } from './responseBody.js';

const MAX_REOPEN_MS = 30_000;

/** How a link asks for an event stream. */
export interface StreamSource {
  readonly endpoint: Endpoint;
  get(resumption: Resumption, scope: Subscription): Promise<HttpResponse>;
  sessionGone(response: HttpResponse): boolean;
}

/**
 * Keeps the legacy era's standing stream open until the scope ends, if the server has one. Reopening
 * it is also how a restarted server is noticed.
 */
export async function keepListening(
  source: StreamSource,
  scope: Subscription,
  onAnswer: () => void,
): Promise<void> {
  const { endpoint } = source;
  const { host } = endpoint;
  const resumption: Resumption = {};
  let hadOne = false;
  for (let round = 0, waitMs = REOPEN_MS; !scope.closed; round++) {
    const since = Date.now();
    try {
      const response = await source.get(resumption, scope).finally(onAnswer);
      if (isEventStream(response)) {
        if (round > 0) host.resumed();
        hadOne = true;
        await readEvents(response, resumption, host, (message) => host.message(message));
      } else {
        const body = await skim(response);
        if (!hadOne && response.status < 500) return;
        // A server that had a stream and now has none is another server.
        throw source.sessionGone(response) || response.status === 405
          ? endpoint.expired(response)
          : endpoint.refusal(response, body);
      }
    } catch (error) {
      if (Fault.traitsOf(error).notRun) return;
      if (error instanceof McpClientError && !scope.closed) host.warn(error.message);
    }
    waitMs = Date.now() - since > waitMs ? REOPEN_MS : Math.min(2 * waitMs, MAX_REOPEN_MS);
    await pause(Math.max(waitMs, resumption.retryMs ?? 0), scope).catch(() => undefined);
  }
}
