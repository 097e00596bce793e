import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import { Subscription } from 'rxjs';
import { hasCode, McpClientError } from '../../core/errors.js';
import { Fault } from '../../core/fault.js';
import type { ToolContext } from '../../core/tool.js';
import { isRecord } from '../../core/values.js';
import { requestId, serialize, settleWithin, type Link, type SendExtras } from '../link.js';
import { isType, skim, type HttpRequest, type HttpResponse } from './client.js';
import { pause, type Endpoint } from './endpoint.js';
import { shownUrl } from './headers.js';
import { routingHeaders } from './protocolHeaders.js';
import { readEvents, readJson, type Resumption } from './responseBody.js';

const EVENTS = 'text/event-stream';
const JSON_TYPE = 'application/json';
const POST_HEADERS = { 'content-type': JSON_TYPE, accept: `${JSON_TYPE}, ${EVENTS}` };
/** Some servers send a stream's headers only with its first event. */
const STANDING_STREAM_WAIT_MS = 250;
const REOPEN_MS = 100;
const MAX_REOPEN_MS = 30_000;
const GOODBYE_MS = 1000;
const UNSUPPORTED_VERSION = -32022;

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
export class StreamableLink implements Link {
  readonly streamPerRequest = true;
  readonly #requests = new Map<RequestId, Subscription>();
  /** Notifications and replies on their way, which `close` lets arrive. */
  readonly #notices = new Set<Promise<void>>();
  readonly #background = new Subscription();
  readonly #session: { 'mcp-session-id'?: string; 'mcp-protocol-version'?: string } = {};

  constructor(private readonly endpoint: Endpoint) {}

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
      if (response) await this.#awaitReply(id, response, extras.context, scope);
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
      const opened = new Promise<void>((resolve) => void this.#keepListening(resolve));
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
    const isReply =
      id !== undefined && (reply?.id === id || reply?.error.code === UNSUPPORTED_VERSION);
    if (this.#sessionGone(response) && (!isReply || /session|initiali[sz]/i.test(body))) {
      throw endpoint.expired(response);
    }
    if (!isReply) throw endpoint.refusal(response, body, context);
    endpoint.host.message({ jsonrpc: '2.0', id, error: reply.error });
    return undefined;
  }

  #sessionGone({ status }: HttpResponse): boolean {
    return this.#session['mcp-session-id'] !== undefined && (status === 404 || status === 400);
  }

  /** Reads a request's response, and resumes its stream where the server has offered that. */
  async #awaitReply(
    id: RequestId,
    first: HttpResponse,
    context: ToolContext | undefined,
    scope: Subscription,
  ): Promise<void> {
    const { host, remote } = this.endpoint;
    const resumption: Resumption = {};
    let answered = false;
    const receive = (message: unknown) => {
      answered ||= isRecord(message) && message.id === id && !('method' in message);
      host.message(message);
    };
    if (!isType(first, EVENTS) && !isType(first, JSON_TYPE)) {
      void skim(first);
      const type = first.header('content-type') ?? 'no content';
      const text = `got ${type} from ${shownUrl(remote.url)}, which is not an MCP reply. Check the URL.`;
      throw host.fault('protocol', text, { status: first.status });
    }

    let cause: unknown;
    for (let response: HttpResponse | undefined = first; response;) {
      try {
        if (isType(response, EVENTS)) await readEvents(response, resumption, host, receive);
        else await readJson(response, host, receive);
      } catch (error) {
        if (hasCode(error, 'too-large')) throw error;
        cause = error;
      }
      if (answered || scope.closed) return;
      if (resumption.lastEventId === undefined) break;
      // A server that ends a stream on purpose says when to come back; a break is looked into at once.
      await pause(cause ? REOPEN_MS : (resumption.retryMs ?? REOPEN_MS), scope);
      response = await this.#get(resumption, scope, context).catch(() => undefined);
    }
    throw host.fault('interrupted', 'lost a response before its end.', {
      cause,
    });
  }

  /** Opens an event stream; gives nothing if the server has none. */
  async #get(
    { lastEventId }: Resumption,
    scope: Subscription,
    context?: ToolContext,
    hadOne = false,
  ): Promise<HttpResponse | undefined> {
    const headers = { accept: EVENTS, ...(lastEventId && { 'last-event-id': lastEventId }) };
    const response = await this.endpoint.send(this.#request('GET', headers, scope), context);
    if (response.status === 200 && isType(response, EVENTS)) return response;
    const body = await skim(response);
    if (!hadOne) return undefined;
    throw this.#sessionGone(response)
      ? this.endpoint.expired(response)
      : this.endpoint.refusal(response, body);
  }

  /** Keeps the legacy era's standing stream open. Reopening it is also how a restarted server is noticed. */
  async #keepListening(onFirstAnswer: () => void): Promise<void> {
    const { host } = this.endpoint;
    const scope = this.#background;
    const resumption: Resumption = {};
    for (
      let hadOne = false, waitMs = REOPEN_MS;
      !scope.closed;
      waitMs = Math.min(2 * waitMs, MAX_REOPEN_MS)
    ) {
      const since = Date.now();
      try {
        const response = await this.#get(resumption, scope, undefined, hadOne).finally(
          onFirstAnswer,
        );
        if (!response) return;
        if (hadOne) host.resumed();
        hadOne = true;
        await readEvents(response, resumption, host, (message) => host.message(message));
      } catch (error) {
        if (Fault.traitsOf(error).notRun) return;
        if (error instanceof McpClientError && !scope.closed) host.warn(error.message);
      }
      if (Date.now() - since > waitMs) waitMs = REOPEN_MS;
      await pause(Math.max(waitMs, resumption.retryMs ?? 0), scope).catch(() => undefined);
    }
  }
}
