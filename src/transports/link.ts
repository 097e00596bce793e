import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import type { McpErrorCode } from '../core/errors.js';
import type { Fault, FaultDetails } from '../core/fault.js';
import type { ToolContext } from '../core/tool.js';
import { excerpt } from '../core/values.js';
import type { Secrets } from './secrets.js';

/**
 * A connection's headers: a map, or a function that is asked before each HTTP request. It gets the
 * call's original context, or `undefined` outside a call.
 */
export type HeaderSource =
  | Readonly<Record<string, string>>
  | ((
      context: ToolContext | undefined,
    ) =>
      | Readonly<Record<string, string | undefined>>
      | PromiseLike<Readonly<Record<string, string | undefined>>>);

/** What goes with a message, where the transport has headers. */
export interface SendExtras {
  readonly context?: ToolContext;
  readonly headers?: Readonly<Record<string, string>>;
}

/** A transport: it moves messages, says exactly what went wrong, and never reconnects by itself. */
export interface Link {
  /** Whether each request has a response stream of its own, as on Streamable HTTP. */
  readonly streamPerRequest?: boolean;
  start(): Promise<void>;
  /** Rejects with a `Fault` if the message is lost or, for a request, if no reply can come. */
  send(message: JSONRPCMessage, extras: SendExtras): Promise<void>;
  /** Drops what is held for a request whose reply is no longer wanted. */
  abandon?(id: RequestId): void;
  setProtocolVersion?(version: string): void;
  /** Resolves when everything is released. It may be called at any time, and never rejects. */
  close(): Promise<void>;
}

/** The session, as a link sees it. */
export interface LinkHost {
  readonly maxMessageBytes: number;
  readonly secrets: Secrets;
  /** Makes an error free of secrets. `text` continues "Connection "name" …". */
  fault(code: McpErrorCode, text: string, details?: FaultDetails): Fault;
  message(message: unknown): void;
  /** This request will get no reply. */
  failed(id: RequestId, fault: Fault): void;
  /** No new request can succeed; those in flight still may. */
  stale(fault: Fault): void;
  /** The link is gone, with all that was in flight. */
  broken(fault: Fault): void;
  /** Marks a wait that is no silence of the server's, such as a sign-in. */
  excuse<T>(wait: Promise<T>): Promise<T>;
  /** The standing stream is back after a gap, in which notifications may have been missed. */
  resumed(): void;
  stderr(line: string): void;
  warn(message: string): void;
}

/** The message as JSON, or an `invalid-arguments` fault. */
export function serialize(message: JSONRPCMessage, host: LinkHost): string {
  try {
    return JSON.stringify(message);
  } catch (cause) {
    const text = `cannot send arguments or _meta that are not JSON: ${String(cause)}`;
    throw host.fault('invalid-arguments', text, { cause });
  }
}

/** Parses text from a server and hands on the messages in it. Anything else is a warning. */
export function deliver(text: string, host: LinkHost, receive = host.message.bind(host)): void {
  let parsed: unknown;
  try {
    // `trimStart` also drops a byte-order mark.
    parsed = JSON.parse(text.trimStart());
  } catch {
    const shown = excerpt(host.secrets.redact(text.trim()));
    if (shown) host.warn(`Skipped output that is not JSON: ${shown}`);
    return;
  }
  if (Array.isArray(parsed)) parsed.forEach((message) => receive(message));
  else receive(parsed);
}

/** Whether text takes more than `limit` bytes in UTF-8. */
export function exceeds(text: string, limit: number): boolean {
  return text.length > limit || (text.length * 3 > limit && new Blob([text]).size > limit);
}

/** The fault for a message past the limit. */
export function tooLarge(host: LinkHost): Fault {
  const limit = `${host.maxMessageBytes} bytes`;
  return host.fault(
    'too-large',
    `sent a message over ${limit}. Ask for less, or raise maxMessageBytes.`,
  );
}

/** The id of a message that is a request. */
export function requestId(message: JSONRPCMessage): RequestId | undefined {
  return 'method' in message && 'id' in message ? message.id : undefined;
}

/** How long a closing session waits for each of its last words to arrive. */
export const GOODBYE_MS = 1000;

/** Waits for work to settle either way, but for no longer than `ms`. */
export function settleWithin(ms: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timeout);
      resolve();
    };
    const timeout = setTimeout(done, ms);
    work.then(done, done);
  });
}
