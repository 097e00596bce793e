import { excerpt } from '../data/text.js';

// Backends have many names for each ending, beyond the five of OpenAI's reference.
const WHOLE =
  /^(stop(ped|.?sequence)?|eos(.?token)?|end(.?(of.?)?turn)?|completed?|finished|normal|(tool|function).?(calls?|use))$/i;
const FILTERED = /content.?filter|safety|sensitive|recitation|prohibited|guardrail|block|refusal/i;
const FAILED = /error|fail|abort|cancel|interrupt|timeout|insufficient|overload|malformed/i;

/**
 * Whether a reply that ended for this reason was cut short. It throws if the generation failed.
 * A reason that is not known counts as cut short, so the text is kept but does not pass as whole.
 */
export function isTruncated(reason: string | undefined): boolean {
  if (!reason) throw new Error('its reply ended before it was finished.');
  if (FILTERED.test(reason)) throw new Error('a content filter stopped its reply.');
  if (FAILED.test(reason)) {
    throw new Error(`its reply ended before it was finished (${excerpt(reason)}).`);
  }
  return !WHOLE.test(reason);
}
