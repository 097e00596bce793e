import { JSONParse, JSONStringify } from 'json-with-bigint';

/** 2^53 has 16 digits, so text without as many in a row holds no integer that a `number` would round. */
const LONG_DIGITS = /\d{16}/;

/** Parses JSON, or gives `undefined`. Each number is a `number`, as in definitions and events. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether JSON text may hold an integer past 2^53. */
export const mayHoldBigInt = (text: string): boolean => LONG_DIGITS.test(text);

/** `JSON.parse`, except that an integer past 2^53 is a `bigint`. */
export function parseExact(text: string): unknown {
  // First, since the built-in parser is much quicker to refuse what is not JSON.
  const value: unknown = JSON.parse(text);
  return mayHoldBigInt(text) ? JSONParse(text) : value;
}

/** {@link parseExact}, or `undefined` if the text is not JSON. */
export function tryExact(text: string): unknown {
  try {
    return parseExact(text);
  } catch {
    return undefined;
  }
}

/** `JSON.stringify`, except that a `bigint` is written as its digits. */
export function stringifyExact(
  value: unknown,
  replacer?: (key: string, value: unknown) => unknown,
  indent?: number,
): string {
  try {
    return JSON.stringify(value, replacer, indent);
  } catch {
    // Nearly all values have no bigint, and the built-in function is much faster.
    return JSONStringify(value, replacer, indent);
  }
}

/** JSON data with each `bigint` as a string of its digits, for code that would call `JSON.stringify` on it. */
export function bigIntsAsText<T>(value: T): T {
  const asText = (_key: string, each: unknown) => (typeof each === 'bigint' ? `${each}` : each);
  return JSON.parse(JSON.stringify(value, asText)) as T;
}
