import { messageOf } from '../model/errors.js';
import { memoize } from '../data/memoize.js';
import { excerpt } from '../data/text.js';
import { stepsFor } from './budget.js';
import { SchemaDocument } from './document.js';
import { BoundedEvaluation } from './evaluation.js';
import { describe, FITS, UNKNOWN } from './verdict.js';

const documentOf = memoize((schema: object) => new SchemaDocument(schema));

/**
 * Checks a value against a JSON Schema, in a bounded number of steps. It never throws.
 *
 * @remarks
 * The common validators generate code or run patterns on the backtracking `RegExp`, and none can be
 * stopped, so with them one schema from a server could freeze the host.
 *
 * @param mode - For `arguments`, `format` is a rule, and a schema of another draft is not used at all.
 * @returns `mismatch` names a place and a rule that the value breaks for certain. `skipped` has a phrase
 * for each rule that could not be used or finished, unless the value fits whatever those rules say.
 */
export function checkValue(
  schema: object,
  value: unknown,
  mode: 'output' | 'arguments',
): { readonly mismatch?: string; readonly skipped: readonly string[] } {
  try {
    const document = documentOf(schema);
    const draft = document.foreignDraft ? [document.foreignDraft] : [];
    const strict = mode === 'arguments';
    if (strict && draft.length > 0) return { skipped: draft };

    const run = new BoundedEvaluation(document, strict, stepsFor(value));
    const verdict = run.check(schema, value);
    if (verdict === FITS) return { skipped: draft };
    const skipped = [...draft, ...run.skipped];
    return verdict === UNKNOWN
      ? { skipped }
      : { mismatch: excerpt(describe(verdict), 2000), skipped };
  } catch (error) {
    return { skipped: [`the rest of the schema: ${excerpt(messageOf(error))}`] };
  }
}
