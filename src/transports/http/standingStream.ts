import type { Subscription } from 'rxjs';
import { McpClientError } from '../../model/errors.js';
import { Fault } from '../../model/fault.js';
import type { SendExtras } from '../link.js';
import { ReopenDelay } from '../reopenDelay.js';
import { skim, type HttpResponse } from './client.js';
import { pause, type Endpoint } from './endpoint.js';
import { eventReader, isEventStream, type Resumption } from './responseBody.js';

/** The link that a standing stream belongs to. */
export interface StreamOwner {
  readonly endpoint: Endpoint;
  get(resumption: Resumption, scope: Subscription, extras: SendExtras): Promise<HttpResponse>;
  /** Takes a message from the stream. */
  hear(message: unknown): void;
}

/** Whether a first refusal means that the server has no such stream, rather than none for the moment. */
const meansNever = (status: number) => status < 500 && status !== 408 && status !== 409;

/**
 * Keeps the legacy era's standing stream open until the scope ends. It resolves sooner if the server
 * has none. Reopening it is also how a restarted server is noticed.
 */
export async function keepListening(
  owner: StreamOwner,
  scope: Subscription,
  onAnswer: () => void,
): Promise<void> {
  const { endpoint } = owner;
  const { host } = endpoint;
  const resumption: Resumption = {};
  const delay = new ReopenDelay();
  let hadOne = false;
  for (let round = 0; !scope.closed; round++) {
    let heard = false;
    delay.opening();
    try {
      const response = await owner
        .get(resumption, scope, { isOptional: round === 0 })
        .finally(onAnswer);
      if (isEventStream(response)) {
        if (round > 0) host.resumed();
        hadOne = true;
        const hear = (message: unknown) => ((heard = true), owner.hear(message));
        await response.read(eventReader(resumption, host, hear).feed);
      } else {
        const refusal = endpoint.refusal(response, await skim(response));
        if (!hadOne && meansNever(response.status)) return;
        // A server that had a stream and now has none is another server.
        if (response.status === 405)
          return host.stale(refusal.with({ expired: true, replaced: true }, 'connect'));
        // The event that was to be resumed from may be what is refused.
        if (response.status < 500) resumption.lastEventId = undefined;
        host.refused(refusal);
        if (![400, 401, 404].includes(response.status)) throw refusal;
      }
    } catch (error) {
      if (Fault.traitsOf(error).notRun) return;
      if (error instanceof McpClientError && !scope.closed) host.warn(error.message);
    }
    // A server that names a wait ends its streams on purpose.
    const waitMs = delay.nextMs(heard && resumption.retryMs !== undefined);
    await pause(Math.max(waitMs, resumption.retryMs ?? 0), scope).catch(() => undefined);
  }
}
