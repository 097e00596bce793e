import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import type { Subscription } from 'rxjs';
import type { McpErrorCode } from '../model/errors.js';
import type { Fault, FaultDetails } from '../model/fault.js';
import type { Secrets } from '../model/secrets.js';
import type { Caller } from '../model/session.js';
import type { OwnHeaders } from './http/credential.js';

/** What goes with a message. */
export interface SendExtras {
  /** The request that it is sent for. */
  readonly caller?: Caller;
  readonly headers?: Readonly<Record<string, string>>;
  /** To be called after any wait, before the message is written. If it throws, so does `send`. */
  readonly confirm?: () => void;
  /** Set where a failure to reach the server should not by itself end the session. */
  readonly isOptional?: boolean;
  /** Told whether it is the server that is being waited for, rather than a sign-in or the end of a 429. */
  readonly onWaiting?: (onServer: boolean) => void;
}

/** Where a message came from, if the transport tells. */
export interface Origin {
  /** The request in whose response it came. */
  readonly caller?: Caller;
  /** The status of that response, if it failed. */
  readonly status?: number;
}

/** A transport: it moves messages, says exactly what went wrong, and never reconnects by itself. */
export interface Link {
  /** Whether each request has a response stream of its own, as on Streamable HTTP. */
  readonly streamPerRequest?: boolean;
  /** Whether the server knows us by an id that it may forget while the link lives. */
  readonly hasSession?: boolean;
  /** That id, on Streamable HTTP. */
  readonly sessionId?: string;
  /** False while the server has no way to send a notification outside a response. */
  readonly hearsNotifications?: boolean;
  start(): Promise<void>;
  /** Rejects with a `Fault` if the message is lost or, for a request, if no reply can come. */
  send(message: JSONRPCMessage, extras: SendExtras): Promise<void>;
  /** Drops what is held for a request whose reply is no longer wanted. Gives true if the request never left. */
  abandon?(id: RequestId): boolean | void;
  setProtocolVersion?(version: string): void;
  /** Resolves when everything is released. It may be called at any time, and never rejects. */
  close(): Promise<void>;
  /** The server has gone silent, so idle sockets to it may be dead too. No later link is given them. */
  retireSockets?(): void;
}

/** Whom a link speaks for, where `headers` is a function. */
export interface LinkUser {
  /** Given for a user's own session. Its cookies are kept by it. */
  readonly credential?: string;
  /** The headers for a caller's message, or for one of the session's own, which are masked while `request` is open. */
  headers(caller: Caller | undefined, request?: Subscription): Promise<OwnHeaders>;
  /** See {@link LinkHost.signedIn}. */
  signedIn?(id: string | undefined): void;
}

/** The session, as a link sees it. */
export interface LinkHost {
  readonly user?: LinkUser;
  readonly maxMessageBytes: number;
  readonly secrets: Secrets;
  /** Makes an error free of secrets. `text` continues "Connection "name" …". */
  fault(code: McpErrorCode, text: string, details?: FaultDetails): Fault;
  message(message: unknown, origin?: Origin): void;
  /** This request will get no reply. */
  failed(id: RequestId, fault: Fault): void;
  /** A request of the link's own was refused, perhaps because the session is forgotten. */
  refused(fault: Fault): void;
  /** No new request can succeed; those in flight still may. */
  stale(fault: Fault): void;
  /** The next request has a token of this sign-in. */
  signedIn(id: string | undefined): void;
  /** The link is gone, with all that was in flight. */
  broken(fault: Fault): void;
  /** The server has shown a sign of life that is no message, such as a 429. */
  alive(): void;
  /** The standing stream is back after a gap, in which notifications may have been missed. */
  resumed(): void;
  stderr(line: string): void;
  warn(message: string): void;
}

/** The id of a message that is a request. */
export function requestId(message: JSONRPCMessage): RequestId | undefined {
  return 'method' in message && 'id' in message ? message.id : undefined;
}

/** The id of the request that a reply is for. Some servers quote a number as a string. */
export function replyId(reply: unknown): RequestId {
  const { id } = Object(reply) as { id: RequestId };
  return typeof id === 'string' && /^\d+$/.test(id) ? Number(id) : id;
}
