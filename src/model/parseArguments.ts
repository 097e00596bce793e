import { tryExact } from '../data/json.js';
import { isRecord } from '../data/values.js';

/**
 * The arguments that a model wrote, as an object, or `undefined` if they are not one.
 *
 * @remarks
 * Blank text and `null` are `{}`. Small models encode their arguments twice, so a JSON string is read again.
 */
export function parseArguments(text: string | null | undefined): object | undefined {
  const json = text?.trim();
  if (!json) return {};
  const value = tryExact(json);
  if (typeof value === 'string') return parseArguments(value);
  if (value === null) return {};
  return isRecord(value) ? value : undefined;
}
