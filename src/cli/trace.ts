import { isRecord } from '../data/values.js';
import type { ClientOptions } from '../index.js';
import type { Terminal } from './terminal.js';
import { oneLine, toJson } from './text.js';

const SECRET_FIELD =
  /(password|passphrase|secret|(?<!progress)token|api[-_]?key|authorization|cookie|credentials?|requestState)$/i;

/** The client has masked the secrets of its config. Those in arguments and results are known only by their names. */
function masked(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(masked);
  if (!isRecord(value)) return value;
  const mask = (key: string, each: unknown) =>
    typeof each === 'string' && SECRET_FIELD.test(key) ? '***' : masked(each);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mask(key, each)]));
}

/** `--trace`: prints each message on a line of stderr. */
export function traceTo(terminal: Terminal): ClientOptions['trace'] {
  return ({ connection, direction, message }) => {
    const arrow = direction === 'sent' ? '->' : '<-';
    terminal.log(`${arrow} ${oneLine(connection)} ${toJson(masked(message))}`);
  };
}
