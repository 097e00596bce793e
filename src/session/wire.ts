import {
  INTERNAL_ERROR,
  type JSONRPCMessage,
  type RequestId,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import { hasCode } from '../core/errors.js';
import { Fault } from '../core/fault.js';
import type { ListKind } from '../core/session.js';
import type { ToolContext } from '../core/tool.js';
import { excerpt, isRecord } from '../core/values.js';
import { GOODBYE_MS, requestId, settleWithin, type Link } from '../transports/link.js';
import type { Faults } from './faults.js';
import type { Inbox } from './inbox.js';
import type { Probe } from './probe.js';

/** The SDK hands a request's headers to the transport with each of its rounds. This one never leaves. */
const EXCHANGE_HEADER = 'x-rxmcp-exchange';

/** The SDK counts its requests from 0, so ours start where it does not get to. */
const FIRST_OWN_ID = 1e9;

/** Why a request is cancelled, as the server is told. */
export const CANCEL_REASON = 'The client cancelled the request';

/** Our side of one request, which may take several rounds on the wire. */
export interface Exchange {
  readonly context?: ToolContext;
  readonly headers?: Readonly<Record<string, string>>;
  /** Set for a page of a list: its items are taken out of the reply, so that one bad item cannot fail the rest. */
  readonly list?: { readonly kind: ListKind; items?: unknown };
  /** Set for a request that the SDK does not know of: it gets the reply. */
  take?(reply: Record<string, unknown>): void;
  fail(error: unknown): void;
  rounds: number;
}

/** The transport that the SDK's `Client` sees. It knows which requests are open, and so what a failure means for each. */
export class Wire implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  onerror?: (error: Error) => void;
  /** Set while the era is to be found out. */
  probe?: Probe;
  modern = false;
  received = 0;
  /** Why nothing more can be sent. */
  broken?: Fault;

  readonly #exchanges = new Map<string, Exchange>();
  /** The requests that await a reply. The SDK's own, such as the handshake, have no exchange. */
  readonly #pending = new Map<RequestId, Exchange | undefined>();
  readonly #finishing = new Set<Promise<unknown>>();
  #exchangeCount = 0;
  #nextOwnId = FIRST_OWN_ID;
  #replyingTo: Exchange | undefined;

  constructor(
    private readonly link: Link,
    private readonly inbox: Inbox,
    private readonly faults: Faults,
    private readonly warn: (message: string) => void,
  ) {}

  /** The link has a life of its own, since one link may see two handshakes. */
  start(): Promise<void> {
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.onclose?.();
    return Promise.resolve();
  }

  setProtocolVersion(version: string): void {
    this.link.setProtocolVersion?.(version);
  }

  get streamPerRequest(): boolean {
    return this.link.streamPerRequest === true;
  }

  /** Registers an exchange. The headers go to the SDK with the request, and then to {@link release}. */
  open(exchange: Exchange): Record<string, string> {
    const key = String(++this.#exchangeCount);
    this.#exchanges.set(key, exchange);
    return { [EXCHANGE_HEADER]: key };
  }

  release(headers: Record<string, string>): void {
    this.#exchanges.delete(headers[EXCHANGE_HEADER] ?? '');
  }

  send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const id = requestId(message);
    const method = 'method' in message ? message.method : undefined;
    if (method === 'notifications/cancelled') return this.#cancel(message);
    if (id === undefined) return this.broken ? Promise.resolve() : this.link.send(message, {});

    const exchange = this.#exchanges.get(options?.headers?.[EXCHANGE_HEADER] ?? '');
    if (!exchange && this.probe && method === 'server/discover') {
      return this.probe.send(message as Parameters<Probe['send']>[0], this.link);
    }
    return this.#dispatch(id, message, exchange).catch((error: unknown) => {
      throw this.#unanswered(id, exchange, error);
    });
  }

  /** Sends a request that the SDK does not know of. */
  request(method: string, params: Record<string, unknown>, exchange: Exchange): RequestId {
    const id = this.#nextOwnId++;
    this.#dispatch(id, { jsonrpc: '2.0', id, method, params }, exchange).catch((error: unknown) =>
      exchange.fail(this.#unanswered(id, exchange, error)),
    );
    return id;
  }

  /** Cancels such a request, if it is still open. */
  cancel(requestId: RequestId): void {
    if (!this.#pending.has(requestId)) return;
    const params = { requestId, reason: CANCEL_REASON };
    void this.#cancel({ jsonrpc: '2.0', method: 'notifications/cancelled', params });
  }

  /** Takes whatever a link has parsed. */
  receive(message: unknown): void {
    this.received++;
    if (!isRecord(message)) return this.#skip(message);
    const { id, method, params } = message;
    if (typeof method !== 'string') return this.#reply(message);
    if (id === undefined && this.inbox.take(method, params)) return;
    this.onmessage?.(message as JSONRPCMessage);
  }

  /** Fails one request. */
  fail(id: RequestId, fault: Fault): void {
    const exchange = this.#pending.get(id);
    if (exchange) exchange.fail(fault);
    else if (this.#pending.has(id))
      this.#reply({ id, error: { code: INTERNAL_ERROR, message: fault.message } });
  }

  /** Ends the session, and fails every open request and all later ones. */
  break(why: Fault): void {
    if (this.broken) return;
    this.broken = why;
    const error = this.faults.interrupted(why);
    const waiting = [...this.#pending.values()];
    this.#pending.clear();
    // First, so that a caller who reacts to the failure with a new call waits for the next session.
    this.inbox.lost.next(why);
    for (const exchange of waiting) exchange?.fail(error);
    // The others are between two rounds, or have their reply and are about to be given it.
    if (this.#exchanges.size === 0) return;
    setTimeout(() => [...this.#exchanges.values()].forEach((exchange) => exchange.fail(error)));
  }

  /** Lets a request outlive its caller, and for a moment the session's end. */
  letFinish(request: Promise<unknown>): void {
    const done: Promise<unknown> = request
      .catch(() => undefined)
      .then(() => this.#finishing.delete(done));
    this.#finishing.add(done);
  }

  /** Ends the session from our side. */
  async end(): Promise<void> {
    // The request whose end has ended the session may have more to say in the same teardown.
    await Promise.resolve();
    if (this.#finishing.size > 0) await settleWithin(GOODBYE_MS, Promise.all(this.#finishing));
    this.break(this.faults.make('connect', 'was closed.'));
    this.onclose?.();
  }

  /** Takes the SDK's complaints. One about a reply fails that request, which would otherwise wait for its deadline. */
  complain(error: Error): void {
    if (this.#replyingTo) this.#replyingTo.fail(this.faults.translate(error, 'a reply'));
    else if (!this.broken) this.warn(excerpt(this.faults.secrets.redact(error.message)));
  }

  #dispatch(id: RequestId, message: JSONRPCMessage, exchange?: Exchange): Promise<void> {
    if (exchange) exchange.rounds++;
    this.#pending.set(id, exchange);
    return this.broken
      ? Promise.reject(this.faults.interrupted(this.broken))
      : this.link.send(message, exchange ?? {});
  }

  /** Closes a request that its link has failed, and gives the error for it. */
  #unanswered(id: RequestId, exchange: Exchange | undefined, error: unknown): unknown {
    // A request whose stream broke may still be running, so it stays open to be cancelled.
    if (hasCode(error, 'interrupted')) exchange?.fail(error);
    this.#pending.delete(id);
    // The earlier rounds did run, so the request as a whole must not be sent again.
    const partlyRun = exchange && exchange.rounds > 1 && Fault.traitsOf(error).notRun;
    return partlyRun ? this.faults.interrupted(error as Fault) : error;
  }

  #cancel(message: JSONRPCMessage): Promise<void> {
    const id = (message as { params?: { requestId?: RequestId } }).params?.requestId ?? '';
    const context = this.#pending.get(id)?.context;
    if (!this.#pending.delete(id)) return Promise.resolve();
    this.link.abandon?.(id);
    // In the modern era, closing a request's stream is what cancels it.
    if (this.modern && this.streamPerRequest) return Promise.resolve();
    return this.link.send(message, { context }).catch(() => undefined);
  }

  #reply(reply: Record<string, unknown>): void {
    if (!('result' in reply || 'error' in reply)) return this.#skip(reply);
    if (this.probe?.take(reply)) return;
    // Some servers quote a number as a string.
    const id = (
      typeof reply.id === 'string' && /^\d+$/.test(reply.id) ? Number(reply.id) : reply.id
    ) as RequestId;
    const exchange = this.#pending.get(id);
    // A reply that nobody awaits any more is normal after a cancellation.
    if (!this.#pending.delete(id)) return (id ?? null) === null ? this.#skip(reply) : undefined;

    let { result } = reply;
    if (exchange?.list && isRecord(result)) {
      exchange.list.items = result[exchange.list.kind];
      result = { ...result, [exchange.list.kind]: [], nextCursor: result.nextCursor ?? undefined };
    }
    // The protocol has a client take a result without a type as complete; the SDK would refuse it.
    if (this.modern && isRecord(result)) result.resultType ??= 'complete';
    // The SDK copies an error's text into its spans.
    const tidy = reply.error
      ? { jsonrpc: '2.0', id, error: this.faults.secrets.redactData(reply.error) }
      : { jsonrpc: '2.0', id, result };
    if (exchange?.take) return exchange.take(tidy);
    this.#replyingTo = exchange;
    this.onmessage?.(tidy as JSONRPCMessage);
    this.#replyingTo = undefined;
  }

  #skip(message: unknown): void {
    const shown = excerpt(this.faults.secrets.redact(JSON.stringify(message)));
    this.warn(`Skipped output that is no reply, request or notification: ${shown}`);
  }
}
