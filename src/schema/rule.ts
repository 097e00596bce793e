import { isRecord } from '../data/values.js';
import { Unusable, type Budget } from './budget.js';
import type { Verdict } from './verdict.js';

/** A JSON Schema that is an object. */
export type Schema = Record<string, unknown>;

/** The members of a value that rules have dealt with, for `unevaluatedProperties` and `unevaluatedItems`. */
export interface Evaluated {
  readonly keys: Set<string | number>;
  /** Whether a skipped rule might have dealt with more. */
  isPartial: boolean;
}

/** What rules can use while one value is checked. */
export interface Evaluation {
  readonly budget: Budget;
  /** Whether arguments are checked, where `format` is a rule. */
  readonly strict: boolean;
  /** Checks a value against a subschema. If it fits, the members dealt with are added to `evaluated`. */
  check(schema: unknown, value: unknown, evaluated?: Evaluated): Verdict;
  /** Whether a text matches a pattern, or `undefined` if the pattern is skipped. */
  matches(pattern: string, text: string): boolean | undefined;
  /** The schema that a reference keyword of `holder` points to. */
  resolve(holder: Schema, keyword: string): unknown;
  /** Notes that a rule was skipped. */
  skip(phrase: string): Verdict;
}

/** Checks one keyword, or a few that belong together. */
export type Rule<T> = (value: T, run: Evaluation, evaluated?: Evaluated) => Verdict;

/** For each keyword, what makes its rule. That throws {@link Unusable} if the keyword is malformed. */
export type Keywords<T> = Record<string, (setting: unknown, schema: Schema) => Rule<T> | undefined>;

/** Refuses a keyword's setting. */
export function malformed(): never {
  throw new Unusable('it is malformed');
}

/** A setting that must be a list. */
export const asList = (setting: unknown): unknown[] =>
  Array.isArray(setting) ? setting : malformed();

/** A setting that must be a text. */
export const asText = (setting: unknown) => (typeof setting === 'string' ? setting : malformed());

/** The entries of a setting that must be an object. PHP writes an empty one as `[]`. */
export function asEntries(setting: unknown): [string, unknown][] {
  if (isRecord(setting)) return Object.entries(setting);
  return asList(setting).length === 0 ? [] : malformed();
}

/** A setting that must be a number, which may be written as text. */
export function asNumber(setting: unknown): number {
  const number = typeof setting === 'string' && setting ? Number(setting) : setting;
  return typeof number === 'number' && !Number.isNaN(number) ? number : malformed();
}
