import { randomUUID } from 'node:crypto';
import { mayHoldBigInt, tryExact, tryJson } from '../../data/json.js';
import { isRecord } from '../../data/values.js';

/** The largest message that is taken from a host: as much as the client takes from a server. */
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** Parses a host's message, or gives `undefined`. In a call's arguments, an integer past 2^53 is a `bigint`. */
export function readJson(text: string): unknown {
  const message = tryJson(text);
  if (!isRecord(message) || message.method !== 'tools/call' || !mayHoldBigInt(text)) return message;
  const { params } = (tryExact(text) ?? message) as { params?: { arguments?: unknown } };
  if (isRecord(message.params)) message.params.arguments = params?.arguments;
  return message;
}

// The SDK calls `JSON.stringify` on results, so a large integer passes it as marked text, and is
// unwrapped on its way out. No server can know the mark.
const MARK = randomUUID();
const MARKED = new RegExp(String.raw`\\?"${MARK}(-?\d+)\\?"`, 'g');

/** The text that stands for a large integer in a result. */
export const markBigInt = (value: bigint): string => `${MARK}${value}`;

/** JSON text with the digits in place of each mark. */
export const unmark = (json: string): string =>
  json.includes(MARK) ? json.replace(MARKED, '$1') : json;

/** The same for a chunk of a response. The SDK writes each message as one. */
export function unmarkBytes(chunk: Uint8Array): Uint8Array {
  const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  return bytes.includes(MARK) ? Buffer.from(unmark(bytes.toString())) : chunk;
}
