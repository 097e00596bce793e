import { MAX_DEPTH } from '../data/nesting.js';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';

type Path = (string | number)[];
type Schema = Record<string, unknown>;

/** A schema, and all that it refers to or is made of. */
function alternatives(schema: unknown, root: unknown, found = new Set<Schema>()): Set<Schema> {
  if (!isRecord(schema) || found.has(schema)) return found;
  found.add(schema);
  const { $ref, allOf, anyOf, oneOf } = schema;
  const pointer = typeof $ref === 'string' && $ref.startsWith('#') ? $ref.split('/').slice(1) : [];
  const target = pointer.reduce<unknown>((at, key) => (Object(at) as Schema)[key], root);
  for (const each of [$ref && target, allOf, anyOf, oneOf].flat()) alternatives(each, root, found);
  return found;
}

function memberOf(schema: Schema, key: string | number): unknown {
  const { properties, additionalProperties, prefixItems, items } = schema;
  if (typeof key === 'string') return (Object(properties) as Schema)[key] ?? additionalProperties;
  const tuple: unknown = prefixItems ?? items;
  return (Array.isArray(tuple) ? (tuple[key] as unknown) : undefined) ?? items;
}

/** Whether the schema takes an integer at this place, and no other number. */
function wantsInteger(root: unknown, path: Path): boolean {
  const expand = (schemas: unknown[]) => {
    const found = new Set<Schema>();
    for (const schema of schemas) alternatives(schema, root, found);
    return [...found];
  };
  const types = path
    .reduce((schemas, key) => expand(schemas.map((each) => memberOf(each, key))), expand([root]))
    .flatMap(({ type }) => type);
  return types.includes('integer') && !types.includes('number');
}

/** What JSON would make of a value, if it is not that value. `path` is left at the place. */
function changeIn(value: unknown, path: Path, schema: unknown): string | undefined {
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) return `is ${value}, which JSON would send as null`;
    const isRounded = Math.abs(value) > Number.MAX_SAFE_INTEGER && wantsInteger(schema, path);
    return isRounded ? 'is a number past 2^53, which may be rounded. Give a bigint' : undefined;
  }
  if (typeof value === 'function' || typeof value === 'symbol') return `is a ${typeof value}`;
  if (value === undefined && typeof path.at(-1) === 'number')
    return 'is undefined, which JSON would send as null';
  if (typeof value !== 'object' || value === null) return undefined;
  if (path.length > MAX_DEPTH) return 'holds itself, or is nested too deeply';
  if (value instanceof Date && Number.isNaN(value.getTime())) return 'is an invalid date';
  if (typeof (value as { toJSON?: unknown }).toJSON === 'function') return undefined;
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (kind !== 'Object' && kind !== 'Array') return `is a ${kind}, which JSON cannot hold`;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    path.push(key);
    const change = changeIn((value as Schema)[key], path, schema);
    if (change) return change;
    path.pop();
  }
  return undefined;
}

/** Why these arguments cannot be sent: the first one that JSON would change. It quotes no value. */
export function argumentProblem(args: object, inputSchema?: object): string | undefined {
  const path: Path = [];
  const change = changeIn(args, path, inputSchema);
  const place = path.length > 0 ? `the argument "${excerpt(path.join('.'), 100)}"` : 'its argument';
  return change && `${place} ${change}.`;
}
