import { memoize } from '../data/memoize.js';
import { isRecord } from '../data/values.js';
import { TYPES } from './keywords/general.js';
import { followPointer } from './references.js';
import type { Schema } from './rule.js';
import { all, ANY, either, type Shape } from './schemaShape.js';

const FACTS = [
  ...['title', 'description', 'default', 'examples', 'enum', 'format', 'pattern'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  ...['minLength', 'maxLength', 'minItems', 'maxItems', 'uniqueItems'],
  ...['minProperties', 'maxProperties'],
];

/** Tried in turn: how many references may be inlined within each other. */
const REFERENCE_DEPTHS = [16, 8, 6, 4, 3, 2, 1];
/** Inlining may add about this many characters on top of twice the schema's own length. */
const INLINING_ALLOWANCE = 20_000;
const MAX_ALLOWANCE = 400_000;
const MAX_NESTING = 32;
/** Enough levels of JSON for {@link MAX_NESTING} schemas, and a `default` or an `enum` in the last. */
const MAX_JSON_DEPTH = 100;
/** How many subschemas a schema may have, besides those that references bring in. */
const MAX_SUBSCHEMAS = 10_000;
/** How often a recursive definition appears within itself. */
const UNROLLINGS = 2;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const recordOf = (value: unknown) => (isRecord(value) ? value : {});

function typesOf({ type, nullable }: Schema): string[] {
  const named = [type].flat().map((name) => (typeof name === 'string' ? name.toLowerCase() : ''));
  if (!named.every((name) => TYPES.includes(name))) return [];
  return [...new Set(nullable === true ? [...named, 'null'] : named)];
}

/** The part of a schema that holds no other schema, roughly its length when written, and the schemas of unnamed properties. */
const ownPart = memoize((schema: Schema) => {
  const entries = FACTS.filter((key) => schema[key] !== undefined).map((key) => [key, schema[key]]);
  if (schema.const !== undefined) entries.push(['enum', [schema.const]]);
  const shape: Shape = {
    ...ANY,
    types: typesOf(schema),
    facts: Object.fromEntries(entries) as Schema,
    required: [...new Set(listOf(schema.required).filter((key) => typeof key === 'string'))],
    closed: schema.additionalProperties === false || schema.unevaluatedProperties === false,
  };
  const keys = Object.keys(recordOf(schema.properties));
  const { additionalProperties, unevaluatedProperties, patternProperties } = schema;
  const others = [
    additionalProperties ?? unevaluatedProperties,
    ...Object.values(recordOf(patternProperties)),
  ].filter(Boolean);
  const { length } = JSON.stringify([shape.types, shape.facts, shape.required, keys]);
  return { shape, others, length };
});

/** Follows a JSON Pointer within the schema. Nothing is ever fetched. */
function resolve(root: Schema, reference: string): Schema | undefined {
  const target = /^#(\/|$)/.test(reference) && followPointer(root, reference);
  return isRecord(target) ? target : undefined;
}

/** Gives `undefined` as soon as what it inlines is longer than `allowance`. */
function inline(root: Schema, maxReferences: number, allowance: number): Shape | undefined {
  let room = allowance;
  let subschemas = 0;
  const targetOf = memoize(({ $ref }: Schema) => resolve(root, $ref as string));

  function follow(holder: Schema, within: readonly Schema[], nesting: number): Shape {
    const target = targetOf(holder);
    if (!target) return ANY;
    const repeats = within.filter((schema) => schema === target).length;
    if (repeats < UNROLLINGS && within.length <= maxReferences) {
      return read(target, [...within, target], nesting);
    }
    const description = repeats > 0 ? 'Recursive: the same form as further out.' : undefined;
    return {
      ...ANY,
      types: ownPart(target).shape.types,
      facts: description ? { description } : {},
    };
  }

  function read(value: unknown, within: readonly Schema[], nesting: number): Shape {
    if (room < 0) return ANY;
    const schema = recordOf(value);
    const { shape, others, length } = ownPart(schema);
    if (within.length > 1) room -= length;
    else if (++subschemas > MAX_SUBSCHEMAS) {
      throw new RangeError(`Its input schema has more than ${MAX_SUBSCHEMAS} subschemas`);
    }
    if (nesting >= MAX_NESTING) return shape;

    const child = (part: unknown) => read(part, within, nesting + 1);
    const { $ref, allOf, anyOf, oneOf, prefixItems, items } = schema;
    const properties = Object.entries(recordOf(schema.properties)).filter(([, p]) => p !== false);
    const tuple = listOf(prefixItems ?? items);
    return all([
      ...(typeof $ref === 'string' ? [follow(schema, within, nesting + 1)] : []),
      ...listOf(allOf).map(child),
      {
        ...shape,
        properties: new Map(properties.map(([key, property]) => [key, child(property)])),
        unions: [anyOf, oneOf].map((union) => listOf(union).map(child)).filter((u) => u.length > 0),
        otherProperties: others.length > 0 ? either(others.map(child)) : undefined,
        tuple: tuple.length > 0 ? tuple.map(child) : undefined,
        items: isRecord(items) ? child(items) : undefined,
      },
    ]);
  }

  const shape = read(root, [root], 0);
  return room < 0 ? undefined : shape;
}

/** A schema's JSON text, without what lies so deep that it would overflow the stack. */
function shallowJson(schema: Schema): string {
  const depths = new Map<unknown, number>();
  return JSON.stringify(schema, function (this: unknown, _key, value: unknown) {
    if (typeof value !== 'object') return value;
    const depth = (depths.get(this) ?? 0) + 1;
    depths.set(value, depth);
    return depth > MAX_JSON_DEPTH ? undefined : value;
  });
}

/**
 * Reads a JSON Schema of any draft, ignoring what is malformed.
 *
 * @remarks
 * Definitions that each use the next one twice double in size at every level, so references are
 * inlined only as deep as an allowance permits. Below that, only their type is kept.
 */
export function readShape(original: Schema): Shape {
  const json = shallowJson(original);
  const schema = JSON.parse(json) as Schema;
  const allowance = Math.min(INLINING_ALLOWANCE + 2 * json.length, MAX_ALLOWANCE);
  for (const depth of REFERENCE_DEPTHS) {
    const shape = inline(schema, depth, allowance);
    if (shape) return shape;
  }
  return inline(schema, 0, allowance) ?? ANY;
}
