import type { Client, StandardSchemaV1 } from '@modelcontextprotocol/client';
import { Observable, type Subscriber } from 'rxjs';
import type { SessionHost } from '../core/session.js';
import { MAX_TIMER_MS } from '../core/time.js';
import type { Faults } from './faults.js';
import type { Inbox } from './inbox.js';
import { CANCEL_REASON, type Exchange, type Wire } from './wire.js';

/** An SDK client that has shaken hands, with the parts around it. */
export interface Channel {
  readonly client: Client;
  readonly wire: Wire;
  readonly inbox: Inbox;
  readonly faults: Faults;
  readonly host: SessionHost;
  readonly requestTimeoutMs: number;
  readonly openTelemetry: boolean;
}

/** The options that the SDK gets with every request. Deadlines are the connection's, so its own is out of reach. */
export interface SdkOptions {
  readonly signal: AbortSignal;
  readonly timeout: number;
  readonly headers: Record<string, string>;
}

/** A result schema that leaves the checking to the caller. */
export const UNCHECKED: StandardSchemaV1<unknown, Record<string, unknown>> = {
  '~standard': {
    version: 1,
    vendor: 'rxmcp',
    validate: (value) => ({ value: value as Record<string, unknown> }),
  },
};

/** Controllers that were never aborted serve again, since making one costs as much as parsing a small reply. */
const spareControllers: AbortController[] = [];
const MAX_SPARE = 256;

/** Makes a request of the SDK for a subscriber, which gets its error. Unsubscribing cancels it, unless it has ended. */
export function sendFor<T>(
  subscriber: Subscriber<never>,
  { wire, faults }: Channel,
  what: string,
  request: (options: SdkOptions) => Promise<T>,
  { context, headers: extraHeaders, list }: Partial<Exchange>,
  onResult: (result: T) => void,
): void {
  const controller = spareControllers.pop() ?? new AbortController();
  let ended = false;
  const fail = (error: unknown) =>
    subscriber.closed || subscriber.error(faults.translate(error, what));
  const headers = wire.open({ context, headers: extraHeaders, list, fail, rounds: 0 });
  subscriber.add(() => {
    if (!ended) controller.abort(CANCEL_REASON);
    else if (spareControllers.length < MAX_SPARE) spareControllers.push(controller);
    wire.release(headers);
  });
  const settle =
    <A>(act: (outcome: A) => unknown) =>
    (outcome: A) => {
      ended = true;
      try {
        act(outcome);
      } catch (error) {
        fail(error);
      }
    };
  request({ signal: controller.signal, timeout: MAX_TIMER_MS, headers }).then(
    settle(onResult),
    settle(fail),
  );
}

/** A request of the SDK as a cold Observable. */
export function ask<T>(
  channel: Channel,
  what: string,
  request: (options: SdkOptions) => Promise<T>,
  exchange: Partial<Exchange> = {},
): Observable<T> {
  return new Observable<T>((subscriber) =>
    sendFor(subscriber, channel, what, request, exchange, (result) => {
      subscriber.next(result);
      subscriber.complete();
    }),
  );
}
