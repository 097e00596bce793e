import { isRecord } from '../data/values.js';
import { Unusable } from './budget.js';
import type { Schema } from './rule.js';

/** Stands for the address of a schema that has no `$id`. */
const DEFAULT_BASE = 'schema://root/';
const MAX_ADDRESS_LENGTH = 2000;
const MAX_ADDRESSES = 10_000;

/** Keywords that hold data, and those whose keys are names and not keywords. */
const DATA = /^(?:const|enum|default|examples)$/;
const NAMES = /^(?:\$defs|definitions|properties|patternProperties|dependentSchemas|dependencies)$/;

/** Follows a JSON Pointer, given as a URI's fragment without `#`. */
export function followPointer(root: unknown, pointer: string): unknown {
  const step = (node: unknown, token: string) => {
    if (typeof node !== 'object' || node === null) return undefined;
    // Generators disagree on whether to percent-encode.
    const key = [
      token,
      new URLSearchParams(`key=${token.replaceAll('+', '%2B')}`).get('key') ?? token,
    ]
      .map((text) => text.replaceAll('~1', '/').replaceAll('~0', '~'))
      .find((text) => Object.hasOwn(node, text));
    return key === undefined ? undefined : (node as Schema)[key];
  };
  return pointer.split('/').slice(1).reduce(step, root);
}

/** Splits a reference into an absolute address and a fragment. */
function locate(reference: string, base: string): [string, string] {
  const [path = ''] = reference.split('#', 1);
  const fragment = reference.slice(path.length + 1);
  if (path === '') return [base, fragment];
  return [URL.canParse(path, base) ? new URL(path, base).href : path, fragment];
}

/** Finds what the references in one schema point to. Nothing is ever fetched. */
export class References {
  readonly #bases = new Map<unknown, string>();
  readonly #named = new Map<string, Schema>();
  /** For each dynamic anchor's name, the schemas that have it. */
  readonly #dynamic = new Map<unknown, Set<unknown>>();

  /** @param isOldDraft - Whether the keywords beside a `$ref`, `$id` among them, are ignored. */
  constructor(
    private readonly root: object,
    private readonly isOldDraft: boolean,
  ) {
    this.#bases.set(root, DEFAULT_BASE);
    this.#named.set(`${DEFAULT_BASE}#`, root as Schema);
    // A Map's iteration also visits what is added meanwhile.
    for (const [schema, outer] of this.#bases as Map<Schema, string>) {
      const base = this.#register(schema, outer);
      this.#bases.set(schema, base);
      for (const [keyword, setting] of Object.entries(schema)) {
        if (typeof setting !== 'object' || setting === null || DATA.test(keyword)) continue;
        const isMany = Array.isArray(setting) || NAMES.test(keyword);
        for (const part of isMany ? Object.values(setting) : [setting]) {
          if (isRecord(part) && !this.#bases.has(part)) this.#bases.set(part, base);
        }
      }
    }
  }

  /** The schema that `$ref`, `$dynamicRef` or `$recursiveRef` in `holder` points to. */
  resolve(holder: Schema, keyword: string): unknown {
    const base = this.#bases.get(holder) ?? DEFAULT_BASE;
    const [address, fragment] = locate(holder[keyword] as string, base);
    const target = fragment.startsWith('/')
      ? followPointer(this.#named.get(`${address}#`), fragment)
      : this.#named.get(`${address}#${fragment}`);
    if (target === undefined) throw new Unusable('its target is not in the schema');

    const rivals = this.#dynamic.get(fragment);
    if (keyword === '$ref' || !rivals?.has(target) || rivals.size === 1) return target;
    // The outermost anchor counts. Unless that is the root's, it depends on the way here.
    const outermost = this.#named.get(`${this.#bases.get(this.root)}#${fragment}`);
    if (rivals.has(outermost)) return outermost;
    throw new Unusable('it has several possible targets');
  }

  /** Enters a schema under its names, and gives the base of the references in it. */
  #register(schema: Schema, outer: string): string {
    const { $id, id, $ref, $anchor, $dynamicAnchor, $recursiveAnchor } = schema;
    const enter = (name: unknown, base: string) => {
      if (typeof name !== 'string' || this.#named.size > MAX_ADDRESSES) return undefined;
      const [address, fragment] = locate(name, base);
      const key = `${address}#${fragment}`;
      if (key.length > MAX_ADDRESS_LENGTH) return undefined;
      if (!this.#named.has(key)) this.#named.set(key, schema);
      return address;
    };
    const hasId = typeof $id === 'string' && !(this.isOldDraft && $ref && schema !== this.root);
    // Under an `$id` that is past the limits, every relative reference dangles.
    const base = hasId ? (enter($id, outer) ?? '') : outer;
    enter(id, outer);
    for (const name of [$anchor, $dynamicAnchor])
      if (typeof name === 'string') enter(`#${name}`, base);
    const dynamicName = $recursiveAnchor === true ? '' : $dynamicAnchor;
    if (dynamicName !== undefined) {
      this.#dynamic.set(dynamicName, (this.#dynamic.get(dynamicName) ?? new Set()).add(schema));
    }
    return base;
  }
}
