import type { Client, StandardSchemaV1 } from '@modelcontextprotocol/client';
import { Observable } from 'rxjs';
import type { SessionHost } from '../core/session.js';
import { MAX_TIMER_MS } from '../core/time.js';
import type { Faults } from './faults.js';
import type { Inbox } from './inbox.js';
import type { Exchange, Wire } from './wire.js';

/** An SDK client that has shaken hands, with the parts around it. */
export interface Channel {
  readonly client: Client;
  readonly wire: Wire;
  readonly inbox: Inbox;
  readonly faults: Faults;
  readonly host: SessionHost;
  readonly requestTimeoutMs: number;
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

/** A request of the SDK as a cold Observable. Unsubscribing cancels it, unless it has ended. */
export function ask<T>(
  { wire, faults }: Channel,
  what: string,
  request: (options: SdkOptions) => Promise<T>,
  { context, headers: extraHeaders, list }: Partial<Exchange> = {},
): Observable<T> {
  return new Observable<T>((subscriber) => {
    const controller = new AbortController();
    let ended = false;
    const fail = (error: unknown) => subscriber.error(faults.translate(error, what));
    const headers = wire.open({ context, headers: extraHeaders, list, fail, rounds: 0 });
    subscriber.add(() => {
      if (!ended) controller.abort('The client cancelled the request');
      wire.release(headers);
    });
    request({ signal: controller.signal, timeout: MAX_TIMER_MS, headers }).then(
      (result) => {
        ended = true;
        subscriber.next(result);
        subscriber.complete();
      },
      (error: unknown) => {
        ended = true;
        if (!subscriber.closed) fail(error);
      },
    );
  });
}
