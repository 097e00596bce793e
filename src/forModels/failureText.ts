import { messageOf } from '../model/errors.js';
import { isRecord } from '../data/values.js';

/** What a failure says. Providers also report failures as plain objects. */
export function reasonOf(failure: unknown): string {
  if (!isRecord(failure)) return messageOf(failure);
  return typeof failure.message === 'string' ? failure.message : JSON.stringify(failure);
}

/** What a model is told of a failed call. */
export function failureText(failure: unknown): string {
  return `Error: ${reasonOf(failure)}`;
}
