import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import { Subscription } from 'rxjs';
import { hasCode } from '../../model/errors.js';
import { Pending } from '../../rx/pending.js';
import { Roster } from '../../data/roster.js';
import { RPC } from '../../model/rpcCodes.js';
import { tryJson } from '../../data/json.js';
import { isRecord } from '../../data/values.js';
import { serialize } from '../framing.js';
import { GOODBYE_MS, settleWithin } from '../goodbye.js';
import { replyId, requestId, type Link, type SendExtras } from '../link.js';
import { awaitReply, isReplyTo } from './awaitReply.js';
import { skim, type HttpRequest, type HttpResponse } from './client.js';
import { pause, type Endpoint } from './endpoint.js';
import { modernVersion, routingHeaders } from './protocolHeaders.js';
import type { Resumption } from './responseBody.js';
import { keepListening, type StreamOwner } from './standingStream.js';

const EVENTS = 'text/event-stream';
const JSON_TYPE = 'application/json';
const POST_HEADERS = { 'content-type': JSON_TYPE, accept: `${JSON_TYPE}, ${EVENTS}` };
const SESSION_ID = 'mcp-session-id';
/** Some servers send a stream's headers only with its first event. */
const STANDING_STREAM_WAIT_MS = 250;
/** How long a reply that its own response lacked may take to come on the standing stream. */
const STRAY_REPLY_MS = 500;
/** Ending a session may take a new socket, with its TLS handshake. */
const DELETE_MS = 3000;
/** The errors that a server gives before it has read a request's id. */
const BEFORE_READING: readonly unknown[] = [RPC.unsupportedVersion, RPC.headerMismatch];

const methodOf = (message: JSONRPCMessage) => ('method' in message ? message.method : undefined);

/** Streamable HTTP, stateful or stateless, in both eras. */
export class StreamableLink implements Link, StreamOwner {
  readonly streamPerRequest = true;
  hearsNotifications = false;
  readonly #requests = new Roster<Subscription, RequestId>();
  /** Notifications and replies on their way, which `close` lets arrive. */
  readonly #notices = new Pending();
  readonly #background = new Subscription();
  readonly #session: { [SESSION_ID]?: string; 'mcp-protocol-version'?: string } = {};

  constructor(readonly endpoint: Endpoint) {}

  get hasSession(): boolean {
    return this.sessionId !== undefined;
  }

  get sessionId(): string | undefined {
    return this.#session[SESSION_ID];
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  setProtocolVersion(version: string): void {
    this.#session['mcp-protocol-version'] = version;
  }

  send(message: JSONRPCMessage, extras: SendExtras): Promise<void> {
    const id = requestId(message);
    if (id !== undefined) return this.#ask(id, message, extras);
    const notice = this.#notify(message, extras);
    this.#notices.add(notice);
    return notice;
  }

  abandon(id: RequestId): void {
    this.#requests.get(id)?.unsubscribe();
  }

  retireSockets(): void {
    this.endpoint.client.retireSockets?.();
  }

  async close(): Promise<void> {
    await settleWithin(GOODBYE_MS, this.#notices.settled());
    for (const scope of [this.#background, ...this.#requests.values()]) scope.unsubscribe();
    if (this.sessionId) await this.#endSession(this.#session);
    await this.endpoint.client.close();
  }

  get(
    { lastEventId }: Resumption,
    scope: Subscription,
    extras?: SendExtras,
  ): Promise<HttpResponse> {
    const headers = {
      ...this.#session,
      accept: EVENTS,
      ...(lastEventId && { 'last-event-id': lastEventId }),
    };
    return this.endpoint.send(this.#request('GET', headers, scope), extras);
  }

  hear(message: unknown): void {
    const own = replyId(message);
    // A server may answer here, and not in the request's own response.
    if (this.#requests.get(own) && isReplyTo(own, message)) this.abandon(own);
    this.endpoint.host.message(message);
  }

  #request(method: HttpRequest['method'], headers: object, scope: Subscription, body?: string) {
    return { url: this.endpoint.remote.url, method, headers, body, scope } as HttpRequest;
  }

  async #endSession(headers: object): Promise<void> {
    const scope = new Subscription();
    const request = this.#request('DELETE', headers, scope);
    await settleWithin(DELETE_MS, this.endpoint.send(request).then(skim));
    scope.unsubscribe();
  }

  #post(message: JSONRPCMessage, extras: SendExtras, scope: Subscription): Promise<HttpResponse> {
    const { endpoint } = this;
    const body = serialize(message, endpoint.host);
    const routing = routingHeaders(message);
    // On Node 20, several spreads in one literal take thirty times as long.
    const headers = {};
    Object.assign(headers, this.#session, POST_HEADERS, routing, extras.headers);
    return endpoint.send(this.#request('POST', headers, scope, body), extras);
  }

  async #ask(id: RequestId, message: JSONRPCMessage, extras: SendExtras): Promise<void> {
    const scope = new Subscription();
    const { caller } = extras;
    this.#requests.set(id, scope);
    try {
      const response = await this.#post(message, extras, scope);
      const isSuccess = response.status >= 200 && response.status < 300;
      if (!this.#session['mcp-protocol-version']) this.#takeSessionId(message, response, isSuccess);
      if (!isSuccess) return await this.#takeRefusal(id, response);
      if (response.status === 202 && this.hearsNotifications) {
        void skim(response);
        return await pause(Infinity, scope).catch(() => undefined);
      }
      // The modern era cannot resume.
      const resume = modernVersion(message)
        ? undefined
        : (resumption: Resumption) => this.get(resumption, scope, { caller });
      await awaitReply(this.endpoint, { id, origin: extras, scope, resume }, response).catch(
        (error: unknown) => this.#awaitStrayReply(error, scope),
      );
    } finally {
      this.#requests.delete(id);
      scope.unsubscribe();
    }
  }

  async #awaitStrayReply(error: unknown, scope: Subscription): Promise<void> {
    const endedCleanly = hasCode(error, 'interrupted') && error.cause === undefined;
    if (endedCleanly && this.hearsNotifications) await pause(STRAY_REPLY_MS, scope).catch(() => 0);
    if (!scope.closed) throw error;
  }

  #takeSessionId(message: JSONRPCMessage, response: HttpResponse, isSuccess: boolean): void {
    const sessionId = response.header(SESSION_ID);
    if (!sessionId) return;
    if (isSuccess && methodOf(message) === 'initialize') this.#session[SESSION_ID] = sessionId;
    // Python's server opens a session for any request without one, also for a probe that it refuses.
    else this.#notices.add(this.#endSession({ [SESSION_ID]: sessionId }));
  }

  /** Hands on the JSON-RPC error in a failed response as the request's reply, or else rejects. */
  async #takeRefusal(id: RequestId, response: HttpResponse): Promise<void> {
    const { endpoint } = this;
    const { status } = response;
    const body = await skim(response);
    const reply = status === 401 || status === 403 ? undefined : tryJson(body);
    const error = isRecord(reply) && isRecord(reply.error) ? reply.error : undefined;
    if (!error || !(isReplyTo(id, reply) || BEFORE_READING.includes(error.code)))
      throw endpoint.refusal(response, body);
    endpoint.host.message({ jsonrpc: '2.0', id, error }, { status });
  }

  async #notify(message: JSONRPCMessage, extras: SendExtras): Promise<void> {
    const scope = new Subscription();
    this.#background.add(scope);
    try {
      const response = await this.#post(message, extras, scope);
      const body = skim(response).finally(() => scope.unsubscribe());
      if (response.status >= 300) throw this.endpoint.refusal(response, await body);
    } catch (error) {
      scope.unsubscribe();
      throw error;
    }
    if (methodOf(message) === 'notifications/initialized') await this.#openStandingStream();
  }

  /** The stream is opened before the first list is asked for, so that no change falls between. */
  #openStandingStream(): Promise<void> {
    this.hearsNotifications = true;
    const answered = new Promise<void>((resolve) => {
      void keepListening(this, this.#background, resolve).then(() => {
        this.hearsNotifications = false;
      });
    });
    return settleWithin(STANDING_STREAM_WAIT_MS, answered);
  }
}
