import { isRecord } from '../data/values.js';
import { Budget } from './budget.js';
import { Skipped, type Compiled, type SchemaDocument } from './document.js';
import { typeOf } from './keywords/general.js';
import { matchPattern } from './pattern/match.js';
import { beyondAscii } from './pattern/tokens.js';
import type { Evaluated, Evaluation, Schema } from './rule.js';
import { FITS, isMismatch, quote, UNKNOWN, type Verdict } from './verdict.js';

/** How many schemas may apply within each other. Each takes a few frames of the stack. */
const MAX_DEPTH = 500;
const MAX_PHRASES = 10;
/** A verdict that took more steps than this is remembered, so that references cannot multiply work. */
const WORTH_REMEMBERING = 2000;

const NOT_ALLOWED: Verdict = { rule: () => 'is not allowed' };

interface Outcome {
  readonly value: unknown;
  readonly verdict: Verdict;
  readonly evaluated?: Evaluated;
}

/** Objects are remembered by identity. Other values have no members, so the last one is enough. */
const slotOf = (value: unknown) => (typeof value === 'object' ? value : null);

/** One check of one value. It throws when its budget ends. */
export class BoundedEvaluation implements Evaluation {
  /** A phrase for each rule that was skipped. */
  readonly skipped = new Set<string>();
  readonly budget: Budget;
  /** Patterns have their own steps, so that the other rules still count when these are used up. */
  #patternSteps: number;
  readonly #unfinishedPatterns = new Set<string>();
  readonly #outcomes = new Map<Compiled, Map<unknown, Outcome>>();
  #depth = 0;

  constructor(
    private readonly document: SchemaDocument,
    readonly strict: boolean,
    steps: number,
  ) {
    this.budget = new Budget(steps);
    this.#patternSteps = steps;
  }

  check(schema: unknown, value: unknown, outer?: Evaluated): Verdict {
    this.budget.spend(outer ? 40 : 10);
    if (schema === true) return FITS;
    if (schema === false) return NOT_ALLOWED;
    const { verdict, evaluated } = this.#outcome(schema, value, outer !== undefined);
    if (!outer || isMismatch(verdict)) return verdict;
    if (verdict === UNKNOWN || evaluated?.isPartial) outer.isPartial = true;
    if (verdict === FITS && evaluated) {
      this.budget.spend(15 * evaluated.keys.size);
      for (const key of evaluated.keys) outer.keys.add(key);
    }
    return verdict;
  }

  matches(pattern: string, text: string): boolean | undefined {
    const matches = this.#match(pattern, text);
    if (matches !== false || this.strict) return matches;
    // A server in Python or Rust has checked its result with a `\w` that takes "ü".
    this.budget.spend(text.length / 4);
    if (!/[^\0-\x7f]/.test(text)) return false;
    this.budget.spend(10 * pattern.length);
    const wider = beyondAscii(pattern);
    if (wider === pattern || this.#match(wider, text) === false) return false;
    this.skip(`pattern ${quote(pattern)}: languages differ on which letters and digits it takes`);
    return undefined;
  }

  #match(pattern: string, text: string): boolean | undefined {
    this.budget.spend(40);
    if (this.#unfinishedPatterns.has(pattern)) return undefined;
    // One pattern may take half of what is left, so that others still get their turn.
    const share = this.#patternSteps / 2;
    const budget = new Budget(share);
    let skipped: Skipped;
    try {
      const program = this.document.pattern(pattern, budget);
      if (!(program instanceof Skipped)) return matchPattern(program, text, budget);
      skipped = program;
    } catch (error) {
      this.budget.spend(2000);
      skipped = new Skipped('pattern', pattern, error);
    } finally {
      this.#patternSteps -= share - Math.max(budget.steps, 0);
    }
    this.#unfinishedPatterns.add(pattern);
    this.skip(skipped.phrase);
    return undefined;
  }

  resolve(holder: Schema, keyword: string): unknown {
    const target = this.document.target(holder, keyword, this.budget);
    return target instanceof Skipped ? this.skip(target.phrase) : target;
  }

  skip(phrase: string): Verdict {
    if (this.skipped.size < MAX_PHRASES) this.skipped.add(phrase);
    return UNKNOWN;
  }

  #outcome(schema: unknown, value: unknown, wantsMembers: boolean): Outcome {
    if (!isRecord(schema)) {
      // Servers that write `"city": "string"` among their properties can still be called.
      return { value, verdict: this.strict ? FITS : this.skip('a subschema that is no object') };
    }
    if (this.#depth >= MAX_DEPTH) {
      return {
        value,
        verdict: this.skip(`rules that are circular, or over ${MAX_DEPTH} levels deep`),
      };
    }
    const { budget, document } = this;
    const compiled = document.compiled(schema, budget);
    if (value === null && compiled.isNullable) return { value, verdict: FITS };
    const known = this.#outcomes.get(compiled)?.get(slotOf(value));
    if (known && known.value === value && (known.evaluated || !wantsMembers)) return known;

    const type = typeOf(value);
    const rules = (compiled.rulesByType[type] ??= document.rules(schema, type, budget));
    const evaluated =
      wantsMembers || compiled.tracksMembers
        ? { keys: new Set<string | number>(), isPartial: false }
        : undefined;
    const stepsBefore = budget.steps + this.#patternSteps;
    let verdict: Verdict = FITS;
    this.#depth++;
    for (const rule of rules) {
      budget.spend(evaluated ? 10 : 2);
      const next = rule(value, this, evaluated);
      if (next !== FITS) verdict = next;
      if (isMismatch(next)) break;
      if (next === UNKNOWN && evaluated) evaluated.isPartial = true;
    }
    this.#depth--;

    const outcome: Outcome = { value, verdict, evaluated };
    if (stepsBefore - budget.steps - this.#patternSteps > WORTH_REMEMBERING) {
      budget.spend(100);
      const outcomes = this.#outcomes.get(compiled) ?? new Map<unknown, Outcome>();
      this.#outcomes.set(compiled, outcomes.set(slotOf(value), outcome));
    }
    return outcome;
  }
}
