import { isRecord } from '../data/values.js';
import { TYPES } from '../schema/keywords/general.js';
import { syntaxCost } from '../schema/pattern/compile.js';
import { followPointer } from '../schema/references.js';

// Hosts compile output schemas with Ajv: the SDK's 1.x by the rules of draft 7, and it fails a whole
// list over one that does not compile. Compiling here would let one schema stall the gateway, so
// a schema is only read, once, for what Ajv is known to refuse or to judge differently.

type Schema = Record<string, unknown>;

const MAX_DEPTH = 64;
const MAX_PATTERN_COST = 2_000_000;
const words = (text: string) => new Set(text.split(/\s+/));

const ONE = words(`additionalProperties additionalItems unevaluatedProperties unevaluatedItems
  propertyNames contains not if then else items`);
const LIST = words('allOf anyOf oneOf prefixItems');
const MAP = words('properties patternProperties dependentSchemas $defs definitions');
const NUMBERS = words(`minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength
  maxLength minItems maxItems minContains maxContains minProperties maxProperties`);
/** The client does not check formats, so a host must not. An `$id` would be shared by all of a host's tools. */
const DROPPED = words(`format formatMinimum formatMaximum formatExclusiveMinimum
  formatExclusiveMaximum $async`);
const REFUSED = words('$id id $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor');
/** Draft 7 ignores these, and so allows more... */
const NEWER = words(`prefixItems dependentSchemas dependentRequired unevaluatedProperties
  unevaluatedItems maxContains`);
/** ...which beneath one of these can mean that it allows less. */
const INVERTING = words('not oneOf if');
const ON_NULL = words('enum const $ref allOf anyOf oneOf not if');
const KNOWN_DRAFT = /^https?:\/\/json-schema\.org\/(draft-07|draft\/2020-12)\/schema#?$/;

class Unfit extends Error {}

function need(condition: unknown): asserts condition {
  if (!condition) throw new Unfit();
}

const isNames = (value: unknown) =>
  Array.isArray(value) && value.every((name) => typeof name === 'string');
const isTypes = (names: unknown[]) =>
  names.length > 0 && names.every((name) => TYPES.includes(name as string));
const mapValues = (object: Schema, change: (value: unknown) => unknown) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/** Copies one output schema, and throws if a host might not be able to use it. */
class Copy {
  readonly #schemas = new Set<Schema>();
  readonly #keywords = new Set<string>();
  #patternCost = 0;
  readonly root: Schema;

  constructor(private readonly original: Schema) {
    const { $id, id, $schema, ...rest } = original;
    need($schema === undefined || typeof $schema === 'string');
    const draft = KNOWN_DRAFT.test($schema ?? '') ? { $schema } : {};
    this.root = this.#schema({ ...draft, ...rest }, 0) as Schema;
    for (const { $ref } of this.#schemas) if ($ref !== undefined) this.#checkReference($ref);
    const uses = (keywords: Set<string>) => [...keywords].some((it) => this.#keywords.has(it));
    need(!uses(NEWER) || !uses(INVERTING));
  }

  #schema(schema: unknown, depth: number): unknown {
    if (typeof schema === 'boolean') return schema;
    need(isRecord(schema) && depth < MAX_DEPTH);
    const entries = Object.entries(schema)
      .filter(([keyword, value]) => this.#keeps(schema, keyword, value))
      .map(([keyword, value]) => [keyword, this.#setting(keyword, value, depth + 1)]);
    const copy = Object.fromEntries(entries) as Schema;
    this.#schemas.add(copy);
    return copy;
  }

  #keeps(schema: Schema, keyword: string, value: unknown): boolean {
    if (value === null) return keyword === 'const' || keyword === 'default';
    // Draft 7 would apply it to the tuple's own items too.
    if (keyword === 'items') return !Array.isArray(schema.prefixItems);
    if (keyword !== 'nullable') return !DROPPED.has(keyword);
    // The client lets null pass whatever else the schema says, and Ajv only passes it by `type`.
    need(value !== true || (schema.type && !Object.keys(schema).some((it) => ON_NULL.has(it))));
    return value === true;
  }

  #setting(keyword: string, value: unknown, depth: number): unknown {
    this.#keywords.add(keyword);
    const copy = (schema: unknown) => this.#schema(schema, depth);
    const isOldTuple =
      keyword === 'items' &&
      Array.isArray(value) &&
      /draft-07/.test(this.original.$schema as string);
    if (LIST.has(keyword) || isOldTuple) {
      need(Array.isArray(value) && value.length > 0);
      return value.map(copy);
    }
    if (ONE.has(keyword)) return copy(value);
    if (MAP.has(keyword) || keyword === 'dependencies' || keyword === 'dependentRequired') {
      need(isRecord(value));
      if (keyword === 'patternProperties') for (const key in value) this.#checkPattern(key);
      if (keyword === 'dependentRequired') need(Object.values(value).every(isNames));
      return mapValues(value, (each) => (!MAP.has(keyword) && isNames(each) ? each : copy(each)));
    }
    need(!REFUSED.has(keyword));
    if (keyword === 'pattern') this.#checkPattern(value);
    else if (keyword === 'type') need(isTypes([value].flat()));
    else if (keyword === 'required') need(isNames(value));
    else if (keyword === 'enum') need(Array.isArray(value) && value.length > 0);
    else if (keyword === 'uniqueItems') need(typeof value === 'boolean');
    // Ajv divides in floating point, and so finds that 0.3 is no multiple of 0.1.
    else if (keyword === 'multipleOf') need(Number.isInteger(value) && value !== 0);
    else if (NUMBERS.has(keyword)) need(typeof value === 'number');
    else if (keyword === '$comment') need(typeof value === 'string');
    return value;
  }

  #checkPattern(source: unknown): void {
    need(
      typeof source === 'string' && (this.#patternCost += syntaxCost(source)) < MAX_PATTERN_COST,
    );
    // This only parses it.
    new RegExp(source, 'u');
  }

  /** It must lead to a schema of this document, and not in a circle of nothing but references. */
  #checkReference(reference: unknown, steps = 0): void {
    need(typeof reference === 'string' && /^#(\/|$)/.test(reference) && steps < MAX_DEPTH);
    decodeURIComponent(reference);
    const target = followPointer(this.root, reference);
    if (typeof target === 'boolean') return;
    need(isRecord(target) && this.#schemas.has(target));
    if (target.$ref !== undefined) this.#checkReference(target.$ref, steps + 1);
  }
}

/** The SDK's 1.x client fails a list in which `true` or `false` is the schema of a property. */
function withObjectProperties<S extends Schema>(schema: S): S {
  const { properties } = schema;
  if (!isRecord(properties) || Object.values(properties).every(isRecord)) return schema;
  const asObject = (each: unknown) => (isRecord(each) ? each : each === false ? { not: {} } : {});
  return { ...schema, properties: mapValues(properties, asObject) };
}

/** An output schema that every host can compile, and that every result fits which the client accepts. There may be none. */
export function servedOutputSchema<S extends Schema>(schema: S): S | undefined {
  try {
    return withObjectProperties(new Copy(schema).root as S);
  } catch {
    return undefined;
  }
}

/** The client sets the headers that a server asks for. A host that is asked too would send ones that nothing checks. */
function withoutHeaders(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutHeaders);
  if (!isRecord(value)) return value;
  const { 'x-mcp-header': header, ...rest } = value;
  return mapValues(typeof header === 'string' ? rest : value, withoutHeaders);
}

/** An input schema that every host can list. */
export function servedInputSchema<S extends Schema>(schema: S): S {
  return withObjectProperties(withoutHeaders(schema) as S);
}
