import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import { Subscription } from 'rxjs';
import { Fault } from '../../model/fault.js';
import { serialize } from '../framing.js';
import { GOODBYE_MS, settleWithin } from '../goodbye.js';
import { requestId, type Link, type SendExtras } from '../link.js';
import { skim, type HttpResponse } from './client.js';
import type { Endpoint } from './endpoint.js';
import { eventReader, isEventStream } from './responseBody.js';

/** The older HTTP transport: one event stream from the server, and a POST for each message to it. */
export class SseLink implements Link {
  readonly hasSession = true;
  readonly #stream = new Subscription();
  readonly #posts = new Map<RequestId | object, { scope: Subscription; done: Promise<void> }>();
  readonly #headers: Record<string, string> = { 'content-type': 'application/json' };
  #postUrl: URL | undefined;

  constructor(private readonly endpoint: Endpoint) {}

  async start(): Promise<void> {
    const { endpoint } = this;
    const { host } = endpoint;
    const { url } = endpoint.remote;
    const headers = { accept: 'text/event-stream' };
    const response = await endpoint.send({ url, method: 'GET', headers, scope: this.#stream });
    if (response.status !== 200) throw endpoint.refusal(response, await skim(response));
    if (!isEventStream(response))
      throw host.fault('protocol', `got no event stream from ${endpoint.where}. Check the URL.`);

    await new Promise<void>((resolve) => void this.#listen(response, resolve));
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

  retireSockets(): void {
    this.endpoint.client.retireSockets?.();
  }

  async close(): Promise<void> {
    const posts = [...this.#posts.values()];
    await settleWithin(GOODBYE_MS, Promise.allSettled(posts.map(({ done }) => done)));
    for (const { scope } of posts) scope.unsubscribe();
    this.#stream.unsubscribe();
    await this.endpoint.client.close();
  }

  /** Reads the stream to its end, which is the link's: a new one would lead into a session that has had no handshake. */
  async #listen(response: HttpResponse, onEndpoint: () => void): Promise<void> {
    const { host, where } = this.endpoint;
    const reader = eventReader(
      {},
      host,
      (message) => host.message(message),
      (event, data) => {
        if (event !== 'endpoint') return;
        this.#postUrl = this.#checked(data);
        onEndpoint();
      },
    );
    const cause: unknown = await response.read(reader.feed).catch((error: unknown) => error);
    const lost = () => host.fault('connect', `lost its event stream from ${where}.`, { cause });
    host.broken(cause instanceof Fault ? cause : lost());
  }

  #checked(announced: string): URL {
    const { host, remote } = this.endpoint;
    const url = URL.canParse(announced, remote.url) ? new URL(announced, remote.url) : undefined;
    if (url?.origin === remote.url.origin) return url;
    const text = 'was told to post to another origin, where its credentials must not go.';
    throw host.fault('protocol', text);
  }

  async #post(message: JSONRPCMessage, extras: SendExtras, scope: Subscription): Promise<void> {
    const { endpoint } = this;
    const url = this.#postUrl ?? endpoint.remote.url;
    const request = { url, headers: this.#headers, body: serialize(message, endpoint.host), scope };
    try {
      const response = await endpoint.send({ ...request, method: 'POST' }, extras);
      const body = await skim(response);
      if (response.status < 200 || response.status >= 300) throw endpoint.refusal(response, body);
    } finally {
      scope.unsubscribe();
    }
  }
}
