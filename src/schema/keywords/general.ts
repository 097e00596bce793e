import { asList, asText, malformed, type Keywords, type Rule } from '../rule.js';
import { ValueIndex } from '../valueIndex.js';
import {
  every,
  FITS,
  isMismatch,
  quote,
  UNKNOWN,
  type Mismatch,
  type Verdict,
} from '../verdict.js';

/** The names of JSON Schema's types. */
export const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
/** How many of a union's members are remembered for its message. */
const MAX_CAUSES = 50;

/** A value's JSON type. */
export function typeOf(value: unknown) {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return typeof value === 'bigint' ? 'number' : typeof value;
}

/** A schema is plain JSON, so its own large integers are rounded. A value is compared with them in the same form. */
const rounded = (value: unknown) => (typeof value === 'bigint' ? Number(value) : value);

function type(setting: unknown): Rule<unknown> {
  const names = new Set([setting].flat().map(asText));
  if (names.size === 0) malformed();
  const unknown = [...names].find((name) => !TYPES.includes(name));
  const phrase = unknown !== undefined && `type ${quote(unknown)}: JSON Schema has no such type`;
  return (value, run) => {
    const actual = typeOf(value);
    if (names.has(actual) || (names.has('integer') && Number.isInteger(rounded(value))))
      return FITS;
    if (phrase) return run.skip(phrase);
    return { rule: () => `expected ${[...names].join(' or ')}, got ${actual}` };
  };
}

function oneOfValues(values: readonly unknown[], rule: () => string): Rule<unknown> {
  const index = new ValueIndex(values);
  const types = new Set(values.map(typeOf));
  let indexed = 0;
  return (value, { budget }) => {
    if (!types.has(typeOf(value))) return { rule };
    // Indexing is work too. If the budget ends, the next check goes on from here.
    for (; indexed < values.length; indexed++) index.add(indexed, budget);
    return index.find(rounded(value), budget) === undefined ? { rule } : FITS;
  };
}

/** `anyOf`, or with `isExclusive` `oneOf`. */
function union(setting: unknown, isExclusive: boolean): Rule<unknown> {
  const members = asList(setting);
  return (value, run, evaluated) => {
    const causes: Mismatch[] = [];
    let [fitting, unknown] = [0, 0];
    for (const member of members) {
      const verdict = run.check(member, value, evaluated);
      if (verdict === FITS) fitting++;
      else if (verdict === UNKNOWN) unknown++;
      else if (causes.length < MAX_CAUSES) causes.push(verdict);
      if (fitting > 0 && !isExclusive && !evaluated) break;
    }
    if (isExclusive && fitting > 1) return { rule: () => 'fits more than one form of oneOf' };
    if (unknown > 0 && (isExclusive || fitting === 0)) return UNKNOWN;
    if (fitting > 0) return FITS;
    // The causes stay in memory for as long as this verdict is remembered.
    run.budget.spend(100 * causes.length);
    return { rule: () => `fits no form of ${isExclusive ? 'oneOf' : 'anyOf'}`, causes };
  };
}

const reference =
  (keyword: string): Keywords<unknown>[string] =>
  (setting, schema) => {
    asText(setting);
    return (value, run, evaluated) => {
      const target = run.resolve(schema, keyword);
      return target === UNKNOWN ? UNKNOWN : run.check(target, value, evaluated);
    };
  };

/** The keywords that look at a value of any type by itself. */
export const VALUE_KEYWORDS: Keywords<unknown> = {
  type,
  const: (setting) => oneOfValues([setting], () => `expected ${quote(setting)}`),
  enum: (setting) => oneOfValues(asList(setting), () => `expected one of ${quote(setting)}`),
};

/** The keywords that apply other schemas to the same value. */
export const COMBINING_KEYWORDS: Keywords<unknown> = {
  $ref: reference('$ref'),
  $dynamicRef: reference('$dynamicRef'),
  $recursiveRef: reference('$recursiveRef'),
  allOf(setting) {
    const members = asList(setting);
    return (value, run, evaluated) =>
      every(members, (member) => run.check(member, value, evaluated));
  },
  anyOf: (setting) => union(setting, false),
  oneOf: (setting) => union(setting, true),
  not: (setting) => (value, run) => {
    const verdict = run.check(setting, value);
    if (verdict === FITS) return { rule: () => `must not fit ${quote(setting)}` };
    return verdict === UNKNOWN ? UNKNOWN : FITS;
  },
  if:
    (setting, schema) =>
    (value, run, evaluated): Verdict => {
      const branches = [schema.then ?? true, schema.else ?? true];
      const condition = run.check(setting, value, evaluated);
      if (condition !== UNKNOWN)
        return run.check(branches[condition === FITS ? 0 : 1], value, evaluated);
      // The condition does not matter where both branches agree.
      const [yes, no] = branches.map((branch) => run.check(branch, value)) as [Verdict, Verdict];
      if (isMismatch(yes) && isMismatch(no))
        return { rule: () => 'fits neither then nor else', causes: [yes, no] };
      return yes === no ? yes : UNKNOWN;
    },
};
