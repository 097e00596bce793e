import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import type { Fault } from '../model/fault.js';
import { mayHoldBigInt, parseExact, stringifyExact, tryJson } from '../data/json.js';
import { excerpt } from '../data/text.js';
import type { LinkHost } from './link.js';
import { isRecord } from '../data/values.js';
import { isTooDeep, MAX_DEPTH } from '../data/nesting.js';

/** The most messages in one JSON array. */
const MAX_BATCH = 10_000;
/** How much may wait to be written to a server that does not read. */
export const MAX_UNREAD_BYTES = 128 * 2 ** 20;

/** The message as JSON, or an `invalid-arguments` fault. */
export function serialize(message: JSONRPCMessage, host: LinkHost): string {
  try {
    return stringifyExact(message);
  } catch (cause) {
    const text = `cannot send arguments or _meta that are not JSON: ${String(cause)}`;
    throw host.fault('invalid-arguments', text, { cause });
  }
}

/** Warns of text from a server that holds no message. */
export function skipText(text: string, host: LinkHost): void {
  const shown = excerpt(host.secrets.redact(text.trim()));
  if (shown) host.warn(`Skipped output that is not JSON: ${shown}`);
}

/** The tool result with structured content in a message: a reply's own, or that of a task in a reply or a notification. */
export function structuredResultIn(message: unknown): Record<string, unknown> | undefined {
  const body = isRecord(message) ? (message.result ?? message.params) : undefined;
  const result = isRecord(body) && body.structuredContent === undefined ? body.result : body;
  return isRecord(result) && result.structuredContent !== undefined ? result : undefined;
}

/** Parses a message or a batch, or gives `undefined`. Only in structured content does an integer past 2^53 become a `bigint`. */
export function parseMessages(json: string): unknown {
  const parsed = tryJson(json);
  const messages: unknown[] = Array.isArray(parsed) ? parsed : [parsed];
  if (
    !messages.some(structuredResultIn) ||
    !mayHoldBigInt(json) ||
    isTooDeep(parsed, MAX_DEPTH + 4)
  )
    return parsed;
  const exact = [parseExact(json)].flat();
  messages.forEach((message, index) => {
    const result = structuredResultIn(message);
    if (result) result.structuredContent = structuredResultIn(exact[index])?.structuredContent;
  });
  return parsed;
}

/** Parses text from a server and hands on the messages in it. Gives false if it is not JSON. */
export function deliver(
  text: string,
  host: LinkHost,
  receive: (message: unknown) => void,
): boolean {
  // `trimStart` also drops a byte-order mark.
  const json = text.trimStart();
  // A failed parse is slow, and a flood of junk must not be.
  const parsed = json.startsWith('{') || json.startsWith('[') ? parseMessages(json) : undefined;
  if (parsed === undefined) return false;
  if (!Array.isArray(parsed)) receive(parsed);
  else if (parsed.length <= MAX_BATCH) for (const message of parsed) receive(message);
  else host.warn(`Skipped a batch of more than ${MAX_BATCH} messages.`);
  return true;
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

/** The fault for a message to a server that has left too much unread. */
export function notReading(host: LinkHost): Fault {
  const limit = `${MAX_UNREAD_BYTES / 2 ** 20} MiB`;
  return host.fault('overloaded', `has ${limit} of input that its server has not read.`);
}
