import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import type { Fault } from '../model/fault.js';
import { tryJson } from '../data/json.js';
import { excerpt } from '../data/text.js';
import type { LinkHost } from './link.js';

/** The most messages in one JSON array. */
const MAX_BATCH = 10_000;
/** How much may wait to be written to a server that does not read. */
export const MAX_UNREAD_BYTES = 128 * 2 ** 20;

/** The message as JSON, or an `invalid-arguments` fault. */
export function serialize(message: JSONRPCMessage, host: LinkHost): string {
  try {
    return JSON.stringify(message);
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

/** Parses text from a server and hands on the messages in it. Gives false if it is not JSON. */
export function deliver(
  text: string,
  host: LinkHost,
  receive: (message: unknown) => void,
): boolean {
  // `trimStart` also drops a byte-order mark.
  const json = text.trimStart();
  // A failed parse is slow, and a flood of junk must not be.
  const parsed = json.startsWith('{') || json.startsWith('[') ? tryJson(json) : undefined;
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
