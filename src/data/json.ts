import { JSONStringify } from 'json-with-bigint';

type Replacer = (key: string, value: unknown) => unknown;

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

/** Valid JSON, with each long integer in quotes. One of over 1,000 digits is no id, and would take long to convert. */
function quoteLongIntegers(json: string): string {
  let isInString = false;
  return json.replace(/\\.|"|(?<![\d.eE+-])-?\d{16,1000}(?![\d.eE])/g, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || !/^[-\d]/.test(token) ? token : `"${token}"`;
  });
}

/** Puts a `bigint` in place of each number that is past 2^53, and that `quoted` has as text. */
function withBigInts(value: unknown, quoted: unknown): unknown {
  if (typeof value === 'number')
    return typeof quoted === 'string' && !Number.isSafeInteger(value) ? BigInt(quoted) : value;
  if (typeof value !== 'object' || value === null) return value;
  const members = value as Record<string, unknown>;
  for (const key of Object.keys(members))
    members[key] = withBigInts(members[key], (quoted as typeof members)[key]);
  return value;
}

/**
 * `JSON.parse`, except that an integer past 2^53 is a `bigint`.
 *
 * @remarks
 * A result may have a screenshot beside its id. On a string of 30 MB, the parser of json-with-bigint
 * overflows the stack under Node 20, and that of lossless-json takes 6 s and 1 GB.
 */
export function parseExact(text: string): unknown {
  const value: unknown = JSON.parse(text);
  return mayHoldBigInt(text) ? withBigInts(value, JSON.parse(quoteLongIntegers(text))) : value;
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
export function stringifyExact(value: unknown, replacer?: Replacer, indent?: number): string {
  try {
    return JSON.stringify(value, replacer, indent);
  } catch {
    // Nearly all values have no bigint, and the built-in function is much faster.
    return JSONStringify(value, replacer, indent);
  }
}

/**
 * JSON that {@link parseExact} reads back with the same types. A `number` past 2^53 gets an exponent:
 * as plain digits it would come back as a `bigint`, and a rounded id would pass for an exact one.
 */
export function stringifyTyped(value: unknown, replacer?: Replacer): string {
  const json = stringifyExact(value, replacer);
  if (!mayHoldBigInt(json)) return json;
  const mark = `number${Math.random()}:`;
  const marked = stringifyExact(value, (key, given) => {
    const each = replacer ? replacer(key, given) : given;
    const isUnsafe = Number.isInteger(each) && !Number.isSafeInteger(each);
    return isUnsafe ? mark + (each as number).toExponential() : each;
  });
  return marked.replace(new RegExp(`"${mark}([^"]+)"`, 'g'), '$1');
}

/** JSON data with each `bigint` as a string, by default of its digits, for code that would call `JSON.stringify` on it. */
export function bigIntsAsText<T>(value: T, textOf: (integer: bigint) => string = String): T {
  const asText = (_key: string, each: unknown) => (typeof each === 'bigint' ? textOf(each) : each);
  return JSON.parse(JSON.stringify(value, asText)) as T;
}
