import { createParser } from 'eventsource-parser';
import { deliver, exceeds, tooLarge, type LinkHost } from '../link.js';
import { isType, type HttpResponse } from './client.js';

/** The wait before a stream that has ended is opened again, unless the server names one. */
export const REOPEN_MS = 100;

/** Whether a response is a successful event stream. */
export function isEventStream(response: HttpResponse): boolean {
  return response.status < 300 && isType(response, 'text/event-stream');
}

/** What an event stream has said about resuming it. */
export interface Resumption {
  lastEventId?: string;
  retryMs?: number;
}

/** Hands on the messages of an event stream until it ends. Rejects if it breaks, or with `too-large`. */
export function readEvents(
  response: HttpResponse,
  resumption: Resumption,
  host: LinkHost,
  receive: (message: unknown) => void,
): Promise<void> {
  let size = 0;
  const parser = createParser({
    // The slack is for the field names around a message that just fits.
    maxBufferSize: host.maxMessageBytes + 1024,
    onRetry: (ms) => (resumption.retryMs = ms),
    onError: ({ type }) => {
      if (type === 'max-buffer-size-exceeded') throw tooLarge(host);
    },
    onEvent: ({ id, event = 'message', data }) => {
      if (id) resumption.lastEventId = id;
      // Measuring a large message takes a copy, and a stream that is within the limit needs none.
      if (size > host.maxMessageBytes && exceeds(data, host.maxMessageBytes)) throw tooLarge(host);
      if (data && event === 'message') deliver(data, host, receive);
    },
  });
  return response.read((text, bytes) => {
    size += bytes;
    parser.feed(text);
  });
}

/** Hands on the messages of a JSON body. Rejects if it breaks, or with `too-large`. */
export async function readJson(
  response: HttpResponse,
  host: LinkHost,
  receive: (message: unknown) => void,
): Promise<void> {
  let body = '';
  let size = 0;
  await response.read((text, bytes) => {
    if ((size += bytes) > host.maxMessageBytes) throw tooLarge(host);
    body += text;
  });
  deliver(body, host, receive);
}
