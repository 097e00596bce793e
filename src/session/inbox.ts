import type { RequestId } from '@modelcontextprotocol/client';
import { Subject } from 'rxjs';
import { isTooDeep, MAX_DEPTH } from '../data/nesting.js';
import { Roster } from '../data/roster.js';
import type { Secrets } from '../model/secrets.js';
import type { Caller, ListCapability, SessionHost } from '../model/session.js';
import type { CallProgress } from '../model/tool.js';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';
import type { Origin } from '../transports/link.js';
import type { Fields } from './fields.js';
import { LIST_CHANGES, toLog, toProgress } from './notifications.js';

/** A request or a notification from the server. */
export interface Incoming {
  readonly method: string;
  readonly params: Fields;
}

/** A request from the server. */
export interface ServerRequest extends Incoming {
  readonly id: RequestId;
  /** Whose response it came in, where the transport tells. */
  readonly caller: Caller | undefined;
}

/** Sorts what a link has parsed. Nothing in a message is trusted to have its type. */
export class Inbox {
  /** How many signs of life have come. */
  received = 0;
  /** Errors with the first reason for which the session is lost, also for a late subscriber. */
  readonly lost = new Subject<never>();
  readonly changes = new Subject<ListCapability>();
  /** Emits after a time in which notifications could not arrive. */
  readonly gaps = new Subject<void>();
  readonly requests = new Subject<ServerRequest>();
  /** The notifications that are not progress, a log or a list's change. */
  readonly notifications = new Subject<Incoming>();
  /** The errors that name no request. */
  readonly unaddressed = new Subject<unknown>();
  /** The calls in flight, by their progress token. */
  readonly progress = new Roster<(event: CallProgress) => void, string | number>();
  /** The requests in whose responses the server has asked a question. */
  readonly questioned = new WeakSet<Caller>();
  onReply: ((reply: Fields, status?: number) => void) | undefined;

  constructor(
    private readonly host: SessionHost,
    private readonly secrets: Secrets,
    private readonly warn: (message: string) => void,
  ) {}

  receive(message: unknown, origin?: Origin): void {
    this.received++;
    if (!isRecord(message)) return this.#skip(message);
    const { id = null, method, params } = message;
    if (typeof method !== 'string') return this.#takeReply(message, origin);
    const isSound = !isTooDeep(params);
    const incoming = { method, params: isSound && isRecord(params) ? params : {} };
    if (!isSound) this.warn(`Skipped a message that is nested more than ${MAX_DEPTH} levels deep.`);
    if (id !== null && origin?.caller && method !== 'ping') this.questioned.add(origin.caller);
    // A request without its params is refused, so that the server does not wait.
    if (typeof id === 'string' || typeof id === 'number')
      this.requests.next({ ...incoming, id, caller: origin?.caller });
    else if (id !== null) this.#skip(message);
    else if (isSound) this.#takeNotification(incoming);
  }

  /** Has every list and watched resource fetched again. */
  noteGap(): void {
    for (const capability of LIST_CHANGES.values()) this.changes.next(capability);
    this.gaps.next();
  }

  #takeReply(reply: Fields, origin: Origin | undefined): void {
    const { id = null, result, error } = reply;
    // A line of a JSON log may have an id and an error too.
    const isReply = reply.jsonrpc
      ? result !== undefined || error !== undefined
      : isRecord(result) || (isRecord(error) && typeof error.code === 'number');
    if (isReply && id !== null) this.onReply?.(reply, origin?.status);
    else if (isReply && error && this.unaddressed.observed) this.unaddressed.next(error);
    else this.#skip(reply);
  }

  #takeNotification(incoming: Incoming): void {
    const { method, params } = incoming;
    if (method === 'notifications/progress') {
      const event = toProgress(params, this.secrets);
      if (event) this.progress.get(event.progressToken)?.(event);
      else this.warn('Skipped a malformed progress notification.');
    } else if (method === 'notifications/message') {
      const event = toLog(params, this.host.name, this.secrets);
      if (event) this.host.log(event);
      else this.warn('Skipped a log message with an unknown level.');
    } else {
      const capability = LIST_CHANGES.get(method);
      if (capability) this.changes.next(capability);
      else this.notifications.next(incoming);
    }
  }

  #skip(message: unknown): void {
    const json = isTooDeep(message) ? 'deeply nested JSON' : String(JSON.stringify(message));
    const shown = excerpt(this.secrets.redact(json));
    this.warn(`Skipped output that is no reply, request or notification: ${shown}`);
  }
}
