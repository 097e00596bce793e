import { isRecord } from '../data/values.js';
import { followPointer } from '../schema/references.js';

type Schema = Record<string, unknown>;

/** The named types of one file. Each stands for a schema that a `$ref` points to. */
export class Aliases {
  readonly #declarations = new Map<string, () => string>();

  /** Declares a type, and gives its name. `write` runs later, so that the type can refer to itself. */
  add(words: string, write: () => string): string {
    const parts = words.match(/[A-Za-z0-9]+/g) ?? [];
    const wanted = parts.map((part) => part.charAt(0).toUpperCase() + part.slice(1)).join('');
    const base = /^\d/.test(wanted) ? `_${wanted}` : wanted;
    let name = base;
    for (let count = 2; this.#declarations.has(name); count++) name = `${base}${count}`;
    this.#declarations.set(name, write);
    return name;
  }

  /** All declarations, those that the writing itself adds included. */
  declarations(): string[] {
    return Array.from(this.#declarations, ([name, write]) => `type ${name} = ${write()};`);
  }
}

const lookUp = (root: Schema, reference: unknown) =>
  typeof reference === 'string' && /^#(\/|$)/.test(reference)
    ? followPointer(root, reference)
    : undefined;

/** Whether a schema is one of its own alternatives or parts, which TypeScript refuses as circular. */
function containsItself(root: Schema, start: Schema): boolean {
  const reached = new Set([start]);
  for (const { $ref, anyOf, oneOf, allOf } of reached) {
    const next = [lookUp(root, $ref), anyOf, oneOf, allOf].flat().filter(isRecord);
    if (next.includes(start)) return true;
    for (const schema of next) reached.add(schema);
  }
  return false;
}

/** The schema that a reference points to, if it is inside `root` and can be a type. Nothing is fetched. */
export function targetOf(root: Schema, reference: unknown): Schema | undefined {
  const target = lookUp(root, reference);
  return isRecord(target) && !containsItself(root, target) ? target : undefined;
}
