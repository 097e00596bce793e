import { MAX_DEPTH } from '../data.js';
import { Mistake } from '../reading.js';

/** Evaluates a profile expression, such as `dev`, `!prod` or `cloud & (eu | us)`. */
export function matchesProfiles(expression: string, active: readonly string[]): boolean {
  const tokens = expression.match(/[()&|!]|[^\s()&|!]+/g) ?? [];
  const malformed = () =>
    new Mistake('is not a profile expression. Write it as in "dev", "!prod" or "a & (b | c)".');
  let next = 0;

  const operand = (depth: number): boolean => {
    const token = tokens[next++];
    if (token === undefined || '&|)'.includes(token) || depth > MAX_DEPTH) throw malformed();
    if (token === '!') return !operand(depth + 1);
    if (token !== '(') return active.includes(token);
    const value = chain(depth + 1);
    if (tokens[next++] !== ')') throw malformed();
    return value;
  };

  // As in Spring, `&` and `|` do not mix without parentheses.
  const chain = (depth: number): boolean => {
    const values = [operand(depth)];
    const operator = tokens[next] === '&' ? '&' : '|';
    while (tokens[next] === operator) {
      next++;
      values.push(operand(depth));
    }
    return operator === '&' ? values.every(Boolean) : values.some(Boolean);
  };

  const result = chain(0);
  if (next < tokens.length) throw malformed();
  return result;
}
