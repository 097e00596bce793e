import { stringifyExact } from '../data/json.js';
import { isRecord } from '../data/values.js';
import { hasCode, messageOf, type Ran } from '../model/errors.js';

/** What a model is told of whether a tool ran, and how to see that a message says so already. */
const RAN: Record<Ran, readonly [sentence: string, isSaid: RegExp]> = {
  no: [
    'The tool was not run.',
    /\b(?:not|never) (?:called|call|run|sent)\b|There is no tool|^The arguments/,
  ],
  maybe: ['The tool may have run.', /\bmay (?:or may not )?have run\b/],
  yes: ['The tool has run, so do not call it again for this.', /\bhas run\b/],
};

/** What a failure says. Providers also report failures as plain objects. */
export function reasonOf(failure: unknown): string {
  if (!isRecord(failure)) return messageOf(failure);
  return typeof failure.message === 'string' ? failure.message : stringifyExact(failure);
}

/** Why a call has failed, and whether its tool has run. A tool's own error needs no such word. */
export function explainFailure(failure: unknown): string {
  const reason = reasonOf(failure);
  const { ran } = Object(failure) as { ran?: Ran };
  const [sentence, isSaid] = (ran && !hasCode(failure, 'tool-error') && RAN[ran]) || [];
  if (!sentence || isSaid?.test(reason)) return reason;
  return `${reason}${/[.!?]$/.test(reason) ? '' : '.'} ${sentence}`;
}

/** What a model is told of a failed call. */
export function failureText(failure: unknown): string {
  return `Error: ${explainFailure(failure)}`;
}
