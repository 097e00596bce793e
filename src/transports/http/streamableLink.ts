import {
  ProtocolErrorCode,
  type JSONRPCMessage,
  type RequestId,
} from '@modelcontextprotocol/client';
import { Subscription } from 'rxjs';
import type { ToolContext } from '../../core/tool.js';
import { isRecord } from '../../core/values.js';
import {
  GOODBYE_MS,
  requestId,
  serialize,
  settleWithin,
  type Link,
  type SendExtras,
} from '../link.js';
import { awaitReply } from './awaitReply.js';
import { skim, type HttpRequest, type HttpResponse } from './client.js';
import type { Endpoint } from './endpoint.js';
import { routingHeaders } from './protocolHeaders.js';
import type { Resumption } from './responseBody.js';
import { keepListening, type StreamSource } from './standingStream.js';

const EVENTS = 'text/event-stream';
const JSON_TYPE = 'application/json';
const POST_HEADERS = { 'content-type': JSON_TYPE, accept: `${JSON_TYPE}, ${EVENTS}` };
/** Some servers send a stream's headers only with its first event. */
const STANDING_STREAM_WAIT_MS = 250;

function rpcErrorIn(body: string): { id: unknown; error: Record<string, unknown> } | undefined {
  try {
    const parsed: unknown = JSON.parse(body);
    return isRecord(parsed) && isRecord(parsed.error)
      ? { id: parsed.id, error: parsed.error }
      : undefined;
  } catch {
    return undefined;
  }
}

/** Streamable HTTP, stateful or stateless, in both eras. */
export class StreamableLink implements Link, StreamSource {
  readonly streamPerRequest = true;
  readonly #requests = new Map<RequestId, Subscription>();
  /** Notifications and replies on their way, which `close` lets arrive. */
  readonly #notices = new Set<Promise<void>>();
  readonly #background = new Subscription();
  readonly #session: { 'mcp-session-id'?: string; 'mcp-protocol-version'?: string } = {};

  constructor(readonly endpoint: Endpoint) {}

  start(): Promise<void> {
    return Promise.resolve();
  }

  setProtocolVersion(version: string): void {
    this.#session['mcp-protocol-version'] = version;
  }

  async send(message: JSONRPCMessage, extras: SendExtras): Promise<void> {
    const id = requestId(message);
    if (id === undefined) {
      const notice = this.#notify(message, extras);
      this.#notices.add(notice);
      return notice.finally(() => this.#notices.delete(notice));
    }
    const scope = new Subscription();
    this.#requests.set(id, scope);
    try {
      const response = await this.#post(message, extras, scope, id);
      const resume = (resumption: Resumption) => this.get(resumption, scope, extras.context);
      if (response) await awaitReply(this.endpoint, id, response, scope, resume);
    } finally {
      this.#requests.delete(id);
    }
  }

  abandon(id: RequestId): void {
    this.#requests.get(id)?.unsubscribe();
  }

  async close(): Promise<void> {
    await settleWithin(GOODBYE_MS, Promise.allSettled(this.#notices));
    for (const scope of [this.#background, ...this.#requests.values()]) scope.unsubscribe();
    const scope = new Subscription();
    if (this.#session['mcp-session-id'] !== undefined) {
      await settleWithin(
        GOODBYE_MS,
        this.endpoint.send(this.#request('DELETE', {}, scope)).then(skim),
      );
    }
    scope.unsubscribe();
    await this.endpoint.client.close();
  }

  #request(
    method: HttpRequest['method'],
    headers: object,
    scope: Subscription,
    body?: string,
  ): HttpRequest {
    return {
      url: this.endpoint.remote.url,
      method,
      headers: { ...this.#session, ...headers },
      body,
      scope,
    };
  }

  async #notify(message: JSONRPCMessage, extras: SendExtras): Promise<void> {
    const response = await this.#post(message, extras, this.#background);
    if (response) void skim(response);
    if ('method' in message && message.method === 'notifications/initialized') {
      // The stream is opened before the first list is asked for, so that no change falls between.
      const opened = new Promise<void>(
        (resolve) => void keepListening(this, this.#background, resolve),
      );
      await settleWithin(STANDING_STREAM_WAIT_MS, opened);
    }
  }

  /** Resolves to a successful response, or to nothing if the refusal was itself the request's reply. */
  async #post(
    message: JSONRPCMessage,
    { headers, context }: SendExtras,
    scope: Subscription,
    id?: RequestId,
  ): Promise<HttpResponse | undefined> {
    const { endpoint } = this;
    const all = { ...POST_HEADERS, ...routingHeaders(message), ...headers };
    const request = this.#request('POST', all, scope, serialize(message, endpoint.host));
    const response = await endpoint.send(request, context);
    const { status } = response;
    if (status >= 200 && status < 300) {
      const isHandshake = 'method' in message && message.method === 'initialize';
      const sessionId = isHandshake && response.header('mcp-session-id');
      if (sessionId) this.#session['mcp-session-id'] = sessionId;
      return response;
    }

    const body = await skim(response);
    const reply = status === 401 || status === 403 ? undefined : rpcErrorIn(body);
    const wrongVersion = reply?.error.code === ProtocolErrorCode.UnsupportedProtocolVersion;
    const isReply = id !== undefined && (reply?.id === id || wrongVersion);
    if (this.sessionGone(response) && (!isReply || /session|initiali[sz]/i.test(body))) {
      throw endpoint.expired(response);
    }
    // A server that was replaced by one of the other era needs a new handshake too.
    const settled = this.#session['mcp-protocol-version'] !== undefined && status === 400;
    const otherEra =
      wrongVersion || (!isReply && /session|initiali[sz]|protocol version/i.test(body));
    if (settled && otherEra) throw endpoint.expired(response);
    if (!isReply) throw endpoint.refusal(response, body, context);
    endpoint.host.message({ jsonrpc: '2.0', id, error: reply?.error });
    return undefined;
  }

  sessionGone({ status }: HttpResponse): boolean {
    return this.#session['mcp-session-id'] !== undefined && (status === 404 || status === 400);
  }

  get(
    { lastEventId }: Resumption,
    scope: Subscription,
    context?: ToolContext,
  ): Promise<HttpResponse> {
    const headers = { accept: EVENTS, ...(lastEventId && { 'last-event-id': lastEventId }) };
    return this.endpoint.send(this.#request('GET', headers, scope), context);
  }
}
