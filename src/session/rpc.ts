import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import { defer, Observable, type Observer } from 'rxjs';
import { hasCode } from '../model/errors.js';
import type { Fault } from '../model/fault.js';
import { Pending } from '../rx/pending.js';
import { replyId, type Link, type SendExtras } from '../transports/link.js';
import { GOODBYE_MS, settleWithin } from '../transports/goodbye.js';
import { Roster } from '../data/roster.js';
import type { Fields } from './fields.js';
import type { Faults } from './faults.js';
import { readReply, type Asked } from './readReply.js';
import type { Tracer } from './tracing.js';

const CANCEL_REASON = 'The client cancelled the request';
/** The handshake must not be cancelled, and a ping is not worth it. */
const NEVER_CANCELLED = new Set(['initialize', 'server/discover', 'ping']);
const NO_EXTRAS: SendExtras = {};

interface OpenRequest extends Asked {
  readonly observer: Observer<Fields>;
}

/** Our side of JSON-RPC on one link. It knows which requests are open, and so what a failure means for each. */
export class Rpc {
  /** What each message carries in its `_meta`. Set once the era is known to be modern. */
  envelope: Fields | undefined;
  /** Why nothing more can be sent. */
  broken: Fault | undefined;
  readonly #open = new Roster<OpenRequest, RequestId>();
  #lastWords: Pending | undefined;
  #lastId = 0;

  constructor(
    readonly link: Link,
    private readonly faults: Faults,
    readonly tracer: Tracer | undefined,
  ) {}

  get isModern(): boolean {
    return this.envelope !== undefined;
  }

  /** An id that no other request of the session has. */
  nextId(): number {
    return ++this.#lastId;
  }

  /** A cold request, which emits its result. Unsubscribing cancels it. */
  request(method: string, params?: Fields, extras = NO_EXTRAS, id?: RequestId): Observable<Fields> {
    const { tracer } = this;
    if (!tracer) return this.#exchange(method, params, extras, id);
    return defer(() => {
      const asked = { id: id ?? this.nextId(), method, params };
      const send = (traced?: Fields) => this.#exchange(method, traced, extras, asked.id);
      return tracer.sent(asked, extras.caller, send);
    });
  }

  /** Resolves when the notification is on its way. */
  notify(method: string, params?: Fields, extras = NO_EXTRAS): Promise<void> {
    return this.send({ jsonrpc: '2.0', method, params: this.#enveloped(params) }, extras);
  }

  /** Sends a message that gets no reply. */
  send(message: JSONRPCMessage, extras: SendExtras): Promise<void> {
    return this.broken ? Promise.resolve() : this.link.send(message, extras);
  }

  /** Takes a reply. One that nobody awaits any more is normal after a cancellation. */
  settle(reply: Fields, status?: number): void {
    const id = replyId(reply);
    const request = this.#open.get(id);
    if (!request) return;
    this.#open.delete(id);
    let result;
    try {
      result = readReply(reply, request, this.faults, status);
    } catch (error) {
      return request.observer.error(error);
    }
    request.observer.next(result);
    request.observer.complete();
  }

  /** Fails one request. */
  fail(id: RequestId, error: unknown): void {
    const request = this.#open.get(id);
    // One whose response broke may still be running, so it stays open to be cancelled.
    if (!hasCode(error, 'interrupted') && !hasCode(error, 'too-large')) this.#open.delete(id);
    request?.observer.error(error);
  }

  /** Fails every open request and all later ones. `first` runs before they hear of it. */
  break(cause: Fault, first?: () => void): void {
    if (this.broken) return;
    const why = (this.broken = cause.with({ isShared: true }));
    const open = this.#open.values();
    this.#open.clear();
    first?.();
    for (const { observer } of open) observer.error(this.faults.interrupted(why));
  }

  /** Lets a request outlive its caller, and for a moment the session's end. */
  letFinish(request: Promise<unknown>): void {
    (this.#lastWords ??= new Pending()).add(request);
  }

  /** Ends the session from our side. */
  async end(): Promise<void> {
    // The request whose end has ended the session may have more to say in the same teardown.
    await Promise.resolve();
    if (this.#lastWords) await settleWithin(GOODBYE_MS, this.#lastWords.settled());
    this.break(this.faults.make('connect', 'was closed.'));
  }

  #enveloped(params: Fields | undefined): Fields | undefined {
    const { envelope } = this;
    return envelope ? { ...params, _meta: { ...(params?._meta as Fields), ...envelope } } : params;
  }

  #exchange(method: string, params: Fields | undefined, extras: SendExtras, given?: RequestId) {
    return new Observable<Fields>((observer) => {
      if (this.broken) throw this.broken.with({ notRun: true });
      const id = given ?? this.nextId();
      this.#open.set(id, { method, params, observer });
      this.link
        .send({ jsonrpc: '2.0', id, method, params: this.#enveloped(params) }, extras)
        .catch((error: unknown) => this.fail(id, error));
      return () => this.#open.delete(id) && this.#cancel(id, method, extras);
    });
  }

  #cancel(requestId: RequestId, method: string, { caller }: SendExtras): void {
    const neverLeft = this.link.abandon?.(requestId);
    // In the modern era, closing a request's stream is what cancels it.
    const isCancelled = this.isModern && this.link.streamPerRequest;
    if (neverLeft || isCancelled || NEVER_CANCELLED.has(method)) return;
    const params = { requestId, reason: CANCEL_REASON };
    this.notify('notifications/cancelled', params, { caller }).catch(() => undefined);
  }
}
