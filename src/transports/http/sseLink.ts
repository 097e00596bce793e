import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import { EventSource, type FetchLikeResponse } from 'eventsource';
import { Subscription } from 'rxjs';
import { Fault } from '../../core/fault.js';
import {
  GOODBYE_MS,
  deliver,
  exceeds,
  requestId,
  serialize,
  settleWithin,
  tooLarge,
} from '../link.js';
import type { Link, SendExtras } from '../link.js';
import { isType, skim, type HttpResponse } from './client.js';
import type { Endpoint } from './endpoint.js';
import { shownUrl } from './headers.js';

/** The older HTTP transport: one event stream from the server, and a POST for each message to it. */
export class SseLink implements Link {
  readonly #stream = new Subscription();
  readonly #posts = new Map<RequestId | object, { scope: Subscription; done: Promise<void> }>();
  readonly #headers: Record<string, string> = { 'content-type': 'application/json' };
  #postUrl: URL | undefined;

  constructor(private readonly endpoint: Endpoint) {}

  async start(): Promise<void> {
    const { endpoint } = this;
    const {
      host,
      remote: { url },
    } = endpoint;
    const headers = { accept: 'text/event-stream' };
    const response = await endpoint.send({ url, method: 'GET', headers, scope: this.#stream });
    if (response.status !== 200) throw endpoint.refusal(response, await skim(response));
    if (!isType(response, headers.accept)) {
      throw host.fault('protocol', `got no event stream from ${shownUrl(url)}. Check the URL.`);
    }

    const source = new EventSource(url, {
      fetch: () => Promise.resolve(this.#asFetched(response)),
    });
    this.#stream.add(() => source.close());
    source.addEventListener('message', ({ data }: MessageEvent<string>) => {
      if (exceeds(data, host.maxMessageBytes)) host.broken(tooLarge(host));
      else deliver(data, host);
    });
    source.addEventListener('error', () => {
      // Left alone, it would reconnect into a session that has had no handshake. It arms that
      // timer after this event, so it is closed once the event is over.
      queueMicrotask(() => source.close());
      host.broken(host.fault('connect', `lost its event stream from ${shownUrl(url)}.`));
    });
    const announced = await new Promise<string>((resolve) => {
      source.addEventListener('endpoint', ({ data }: MessageEvent<string>) => resolve(data));
    });
    this.#postUrl = URL.canParse(announced, url) ? new URL(announced, url) : undefined;
    if (this.#postUrl?.origin !== url.origin) {
      throw host.fault(
        'protocol',
        'was told to post to another origin, where its credentials must not go.',
      );
    }
  }

  setProtocolVersion(version: string): void {
    this.#headers['mcp-protocol-version'] = version;
  }

  async send(message: JSONRPCMessage, extras: SendExtras): Promise<void> {
    const key = requestId(message) ?? message;
    const scope = new Subscription();
    const done = this.#post(message, extras, scope);
    this.#posts.set(key, { scope, done });
    await done.finally(() => this.#posts.delete(key));
  }

  abandon(id: RequestId): void {
    this.#posts.get(id)?.scope.unsubscribe();
  }

  async close(): Promise<void> {
    const posts = [...this.#posts.values()];
    await settleWithin(GOODBYE_MS, Promise.allSettled(posts.map(({ done }) => done)));
    for (const { scope } of posts) scope.unsubscribe();
    this.#stream.unsubscribe();
    await this.endpoint.client.close();
  }

  async #post(
    message: JSONRPCMessage,
    { context }: SendExtras,
    scope: Subscription,
  ): Promise<void> {
    const { endpoint } = this;
    const url = this.#postUrl ?? endpoint.remote.url;
    const request = { url, headers: this.#headers, body: serialize(message, endpoint.host), scope };
    const response = await endpoint.send({ ...request, method: 'POST' }, context);
    const { status } = response;
    const body = await skim(response);
    if (status === 404 || (status === 400 && /session|transport/i.test(body)))
      throw endpoint.expired(response);
    if (status < 200 || status >= 300) throw endpoint.refusal(response, body, context);
  }

  /** The response as `eventsource` reads it, cut off at an event past the limit. */
  #asFetched(response: HttpResponse): FetchLikeResponse {
    const { host, remote } = this.endpoint;
    const encoder = new TextEncoder();
    let bytesInEvent = 0;
    let lastChars = '';
    const start = (controller: ReadableStreamDefaultController<Uint8Array>) => {
      const pass = (text: string, bytes: number) => {
        // An empty line ends an event, and may be split between two chunks.
        bytesInEvent = /\n\r?\n|\r\r/.test(lastChars + text) ? 0 : bytesInEvent + bytes;
        lastChars = (lastChars + text.slice(-2)).slice(-2);
        if (bytesInEvent > host.maxMessageBytes + 1024) throw tooLarge(host);
        controller.enqueue(encoder.encode(text));
      };
      response.read(pass).then(
        () => controller.close(),
        (error: unknown) => (error instanceof Fault ? host.broken(error) : controller.close()),
      );
    };
    return {
      status: 200,
      url: remote.url.href,
      redirected: false,
      headers: { get: () => 'text/event-stream' },
      body: new ReadableStream({ start }),
    };
  }
}
