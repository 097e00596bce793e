import { excerpt } from '../data/text.js';
import { typeOf } from './keywords/general.js';
import { MAX_REPEATS, plainPattern } from './plainPattern.js';
import type { Schema } from './rule.js';
import {
  ANY,
  either,
  flattenUnions,
  otherPropertiesOf,
  summarize,
  type Shape,
} from './schemaShape.js';

const isCount = (value: unknown) => Number.isSafeInteger(value) && (value as number) >= 0;
const isLength = (value: unknown) => isCount(value) && (value as number) <= MAX_REPEATS;
const isText = (value: unknown) => typeof value === 'string';

/** For each type, the keywords that all providers take, with the values that they take. */
const KEYWORDS: Record<string, Record<string, (value: unknown) => boolean>> = {
  string: { minLength: isLength, maxLength: isLength },
  number: { minimum: Number.isFinite, maximum: Number.isFinite },
  integer: { minimum: Number.isSafeInteger, maximum: Number.isSafeInteger },
  array: { minItems: isLength, maxItems: isLength },
  object: { minProperties: isCount, maxProperties: isCount },
};

/** Gemini wants a type wherever there are keywords for one. */
function typesOf(shape: Shape): readonly string[] {
  const { types, facts, properties, required, otherProperties, items, tuple } = shape;
  if (types.length > 0) return types;
  if (Array.isArray(facts.enum)) return [...new Set(facts.enum.map(typeOf))];
  if (properties.size > 0 || required.length > 0 || otherProperties) return ['object'];
  return items || tuple ? ['array'] : [];
}

/** Gemini takes an `enum` only of strings that are not empty. */
function choicesOf({ facts }: Shape): string[] {
  const strings = Array.isArray(facts.enum) ? facts.enum.filter(isText) : [];
  return strings.includes('') ? [] : [...new Set(strings)];
}

function writeType(type: string, shape: Shape, isRoot: boolean): Schema {
  const { facts, properties, required, tuple = [], items } = shape;
  const kept = Object.entries(facts).filter(([key, value]) => KEYWORDS[type]?.[key]?.(value));
  const schema: Schema = { type, ...Object.fromEntries(kept) };
  if (type === 'string' && choicesOf(shape).length > 0) schema.enum = choicesOf(shape);
  const pattern = type === 'string' && plainPattern(facts.pattern);
  if (pattern) schema.pattern = pattern;
  if (type === 'array') schema.items = writeShape(either(items ? [...tuple, items] : tuple));
  if (type === 'object') {
    // Gemini refuses a required property that is not described.
    const keys = [...new Set([...properties.keys(), ...required])];
    schema.properties = Object.fromEntries(
      keys.map((key) => [key, writeShape(properties.get(key) ?? ANY)]),
    );
    if (required.length > 0) schema.required = required;
    // Without this keyword, llama.cpp lets a model write only the named properties.
    // A root that names none is a tool without arguments, not a map.
    const others = isRoot ? shape.otherProperties : otherPropertiesOf(shape);
    const values = others && writeShape(others);
    if (values) schema.additionalProperties = Object.keys(values).length > 0 ? values : true;
  }
  return schema;
}

function writeUnion(members: readonly Schema[]): Schema {
  if (members.length < 2) return members[0] ?? {};
  const anyOf = [...new Map(members.map((member) => [JSON.stringify(member), member])).values()];
  return anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? {});
}

/** The rules of `shape` that are not among the keywords in `written`, in words. */
function notesOn(shape: Shape, written: readonly Schema[]): string[] {
  const { title, description, default: fallback, ...rules } = shape.facts;
  const isWritten = (key: string, value: unknown) =>
    written.some((schema) => key in schema) &&
    (key !== 'enum' || (value as unknown[]).every((item) => item === null || isText(item)));
  return [
    ...Object.entries(rules)
      .filter(([key, value]) => !isWritten(key, value))
      .map(([key, value]) => `${key}: ${JSON.stringify(value)}`),
    ...(shape.tuple ? [`in this order: ${summarize(shape)}`] : []),
  ];
}

/**
 * Writes a shape in the part of JSON Schema that OpenAI, Anthropic, Gemini and llama.cpp all accept.
 * What that part cannot say goes into `description`.
 *
 * @param asObject - Whether the result must be one object with no union, as a tool's root must.
 */
export function writeShape(original: Shape, asObject = false): Schema {
  const flatten = asObject || original.properties.size > 0 || original.otherProperties;
  const shape = flatten ? flattenUnions(original) : original;
  const types = asObject ? ['object'] : typesOf(shape);
  const inherit = (member: Shape) => (member.types.length > 0 ? member : { ...member, types });
  const members = shape.unions[0]?.map((member) => writeShape(inherit(member)));
  const typed = members ? [] : types.map((type) => writeType(type, shape, asObject));
  const schema = writeUnion(members ?? typed);

  const forms = flatten ? original.unions.map((union) => summarize(either(union))) : [];
  const notes = [...notesOn(shape, typed), ...forms.map((form) => `must fit: ${form}`)];
  const { title, description = schema.description, default: fallback } = shape.facts;
  const text = [description, ...notes.map((note) => `(${excerpt(note, 1000)})`)].filter(isText);
  return {
    ...schema,
    ...(isText(title) && { title }),
    ...(text.length > 0 && { description: text.join(' ') }),
    ...(fallback !== undefined && { default: fallback }),
  };
}
