import type { Budget } from '../budget.js';
import { FORMATS } from '../formats.js';
import { asNumber, asText, malformed, type Keywords, type Rule } from '../rule.js';
import { FITS, quote, UNKNOWN } from '../verdict.js';
import { countKeywords } from './bounds.js';

/** Decimal fractions are not exact in binary: 0.3 % 0.1 is not 0. */
const TOLERANCE = 2 ** -23;

/** An upper bound if `sign` is 1, a lower one if it is -1. */
function bound(
  setting: unknown,
  sign: number,
  isExclusive: boolean,
): Rule<number | bigint> | undefined {
  // Draft 4 and OpenAPI 3.0 write `exclusiveMinimum: true` beside `minimum`.
  if (isExclusive && typeof setting === 'boolean') return undefined;
  const limit = asNumber(setting);
  const words = `${sign > 0 ? 'greater' : 'less'} than${isExclusive ? ' or equal to' : ''}`;
  return (value) =>
    // A limit is plain JSON, and so may be rounded: a bigint that rounds to it is let pass.
    sign * Number(value) < sign * limit ||
    (Number(value) === limit && (!isExclusive || typeof value === 'bigint'))
      ? FITS
      : { rule: () => `${value} is ${words} ${limit}` };
}

/** The keywords for numbers. */
export const NUMBER_KEYWORDS: Keywords<number | bigint> = {
  minimum: (setting, schema) => bound(setting, -1, schema.exclusiveMinimum === true),
  maximum: (setting, schema) => bound(setting, 1, schema.exclusiveMaximum === true),
  exclusiveMinimum: (setting) => bound(setting, -1, true),
  exclusiveMaximum: (setting) => bound(setting, 1, true),
  multipleOf(setting) {
    const unit = asNumber(setting);
    if (unit <= 0) malformed();
    return (given, run) => {
      const isExact = typeof given === 'bigint' && Number.isInteger(unit);
      const value = Number(isExact ? given % BigInt(unit) : given);
      run.budget.spend(Math.max(0, Math.log2(Math.abs(value) + 1) - Math.log2(unit)));
      const rest = Math.abs(value % unit);
      const rounding = Number.isInteger(unit) ? 0 : Math.abs(value) * Number.EPSILON;
      if (Math.min(rest, unit - rest) < TOLERANCE + rounding) return FITS;
      return { rule: () => `${given} is not a multiple of ${unit}` };
    };
  },
};

function codePointsIn(text: string, budget: Budget): number {
  budget.spend(text.length / 8);
  if (!/[\ud800-\udbff]/.test(text)) return text.length;
  budget.spend(text.length / 2);
  let count = 0;
  for (let index = 0; index < text.length; count++)
    index += text.codePointAt(index)! > 0xffff ? 2 : 1;
  return count;
}

/** The keywords for strings. */
export const STRING_KEYWORDS: Keywords<string> = {
  ...countKeywords('Length', 'characters', codePointsIn),
  format(setting) {
    const fits = FORMATS.get(setting);
    if (!fits) return undefined;
    return (value, run) => {
      if (!run.strict) return FITS;
      run.budget.spend(50 + value.length);
      return fits(value, run.budget)
        ? FITS
        : { rule: () => `does not match format ${quote(setting)}` };
    };
  },
  pattern(setting) {
    const pattern = asText(setting);
    return (value, run) => {
      const matches = run.matches(pattern, value);
      if (matches === undefined) return UNKNOWN;
      return matches ? FITS : { rule: () => `does not match pattern ${quote(pattern)}` };
    };
  },
};
