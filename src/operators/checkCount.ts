import { McpClientError } from '../model/errors.js';

/** Throws a `config` error unless `value` is a whole number, or `Infinity`, of at least `least`. */
export function checkCount(what: string, value: number, least: number): void {
  if ((Number.isInteger(value) || value === Infinity) && value >= least) return;
  const given = typeof value === 'number' ? value : `of type ${typeof value}`;
  throw new McpClientError(
    'config',
    `${what} must be a whole number of at least ${least}, but it is ${given}.`,
  );
}
