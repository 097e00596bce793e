import { byCodeUnits } from '../data/sortKeys.js';
import { isRecord, sameData } from '../data/values.js';
import { targetOf, type Aliases } from './references.js';
import { block, comment, literal, propertyName } from './text.js';

type Schema = Record<string, unknown>;

/** A type as text. It is `compound` if it needs parentheses inside another. */
interface Type {
  readonly text: string;
  readonly compound?: boolean;
}

/** Where a schema stands in the file. */
export interface SchemaPlace {
  readonly aliases: Aliases;
  /** The words that the names of its aliases begin with. */
  readonly prefix: string;
  /** Whether the program writes the value. Its arrays may then be `readonly`. */
  readonly isInput: boolean;
}

const UNKNOWN: Type = { text: 'unknown' };
const NEVER: Type = { text: 'never' };
/** Deeper than this, a value is `unknown`. */
const MAX_DEPTH = 32;
const SCALARS = new Map<unknown, string>([
  ['string', 'string'],
  ['number', 'number'],
  ['integer', 'number'],
  ['boolean', 'boolean'],
  ['null', 'null'],
]);

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const operand = ({ text, compound }: Type) => (compound ? `(${text})` : text);

function combine(types: readonly Type[], neutral: Type, join: (types: Type[]) => string): Type {
  const distinct = new Map(types.map((type) => [type.text, type]));
  distinct.delete(neutral.text);
  const members = [...distinct.values()];
  return members.length > 1 ? { text: join(members), compound: true } : (members[0] ?? neutral);
}

const union = (types: readonly Type[]) =>
  types.length === 0 || types.includes(UNKNOWN)
    ? UNKNOWN
    : combine(types, NEVER, (members) => members.map(({ text }) => text).join(' | '));

const intersection = (types: readonly Type[]) =>
  combine(types, UNKNOWN, (members) => members.map(operand).join(' & '));

/** Whether a schema says that its integers may be past 2^53. */
const isWide = ({ format, maximum }: Schema) =>
  format === 'int64' || format === 'uint64' || Number(maximum) > Number.MAX_SAFE_INTEGER;

/** The JSON types that a schema names, or that its keywords are for. */
function kindsOf({ type, properties, required, additionalProperties, items, prefixItems }: Schema) {
  if (type) return [...new Set([type].flat())];
  if (properties ?? additionalProperties ?? listOf(required)[0]) return ['object'];
  return items || prefixItems ? ['array'] : [];
}

/** A JSON Schema as a TypeScript type. What types cannot say, such as a pattern or a range, is left out. */
export function schemaType(root: Schema, { aliases, prefix, isInput }: SchemaPlace): string {
  const names = new Map<Schema, string>();

  function referenceType(reference: unknown): Type {
    const target = targetOf(root, reference);
    if (!target) return UNKNOWN;
    const words = `${prefix} ${(reference as string).split('/').at(-1)}`;
    const name = names.get(target) ?? aliases.add(words, () => typeOf(target, 0).text);
    names.set(target, name);
    return { text: name };
  }

  function arrayType(schema: Schema, depth: number): Type {
    const { items, prefixItems, additionalItems, minItems, maxItems } = schema;
    const [leading, others] = Array.isArray(items)
      ? [items, additionalItems]
      : [prefixItems, items];
    const rest = `${operand(typeOf(others, depth))}[]`;
    const places = listOf(leading).map(
      (item, index) => operand(typeOf(item, depth)) + (index < Number(minItems) ? '' : '?'),
    );
    const closed = others === false || maxItems === places.length;
    const tuple = `[${[...places, ...(closed ? [] : [`...${rest}`])].join(', ')}]`;
    const text = places.length > 0 ? tuple : rest;
    return isInput ? { text: `readonly ${text}`, compound: true } : { text };
  }

  function member(name: string, schema: unknown, isRequired: boolean, depth: number): string[] {
    const { description, default: fallback } = isRecord(schema) ? schema : ({} as Schema);
    return [
      ...comment(description, fallback !== undefined && `Default: ${literal(fallback)}`),
      `${propertyName(name)}${isRequired ? '' : '?'}: ${typeOf(schema, depth).text};`,
    ];
  }

  /** An object that names properties is closed unless it says otherwise, so that a misspelt one does not compile. */
  function objectType(schema: Schema, depth: number, hasParts: boolean): Type {
    const { additionalProperties: others, patternProperties } = schema;
    const properties = new Map(
      Object.entries(isRecord(schema.properties) ? schema.properties : {}),
    );
    const required = new Set(listOf(schema.required).filter((name) => typeof name === 'string'));
    const members = [...new Set([...properties.keys(), ...required])]
      .sort(byCodeUnits)
      .flatMap((name) => member(name, properties.get(name), required.has(name), depth));
    if (members.length > 0) {
      const isBare = properties.size === 0 && schema.type && !hasParts;
      const isOpen = others || patternProperties || isBare;
      return { text: block(isOpen ? [...members, '[key: string]: unknown;'] : members) };
    }
    if (hasParts && !others) return UNKNOWN;
    const takesNoArguments = isInput && schema === root && isRecord(schema.properties);
    const values = typeOf(patternProperties ? true : (others ?? !takesNoArguments), depth);
    return { text: `{ [key: string]: ${values.text} }` };
  }

  function ownType(schema: Schema, depth: number, hasParts: boolean): Type {
    const choices = schema.const === undefined ? listOf(schema.enum) : [schema.const];
    if (choices.length > 0) return union(choices.map((choice) => ({ text: literal(choice) })));
    const types = kindsOf(schema).map((kind): Type => {
      if (kind === 'object') return objectType(schema, depth, hasParts);
      if (kind === 'array') return arrayType(schema, depth);
      if (kind === 'integer' && isWide(schema)) return { text: 'number | bigint', compound: true };
      const text = SCALARS.get(kind);
      return text ? { text } : UNKNOWN;
    });
    return union(types);
  }

  function typeOf(schema: unknown, depth: number): Type {
    if (schema === false) return NEVER;
    if (!isRecord(schema) || depth > MAX_DEPTH) return UNKNOWN;
    // Zod writes `undefined` this way.
    if (sameData(schema.not, {})) return NEVER;
    const typesOf = (schemas: unknown) => listOf(schemas).map((each) => typeOf(each, depth + 1));
    const parts = [
      referenceType(schema.$ref),
      ...typesOf(schema.allOf),
      union(typesOf(schema.anyOf)),
      union(typesOf(schema.oneOf)),
    ].filter((part) => part !== UNKNOWN);
    const type = intersection([ownType(schema, depth + 1, parts.length > 0), ...parts]);
    return schema.nullable === true ? union([type, { text: 'null' }]) : type;
  }

  return typeOf(root, 0).text;
}
