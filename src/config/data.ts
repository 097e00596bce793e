import { isRecord } from '../data/values.js';
import { Mistake } from './reading.js';

/** A map from a file, not yet decoded. */
export type Fields = Readonly<Record<string, unknown>>;

/** The keys that lead to a value. */
export type KeyPath = readonly string[];

/** How deep maps, lists and placeholders may nest. */
export const MAX_DEPTH = 64;
const MAX_VALUES = 100_000;

/** Whether `value` is a map. */
export const isFields: (value: unknown) => value is Fields = isRecord;

/** Whether `value` can stand for text. */
export function isScalar(value: unknown): value is string | number | boolean {
  return ['string', 'number', 'boolean'].includes(typeof value);
}

/** The map at `key`, or an empty one. */
export function fieldsAt(parent: Fields, key: string): Fields {
  const value = own(parent, key);
  return isFields(value) ? value : {};
}

/** Looks up a key that a file chose, which may well be `constructor`. */
export function own<T>(map: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return map && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** The form in which `request-timeout`, `requestTimeout` and `REQUEST_TIMEOUT` are one name. */
export function relaxed(name: string): string {
  return name.replace(/[-_]/g, '').toLowerCase();
}

/** Writes a path as in `mcpServers.files.args[0]`. */
export function showPath(path: KeyPath): string {
  return path
    .map((key) => (/^\d+$|[.\s]/.test(key) ? `[${key}]` : `.${key}`))
    .join('')
    .replace(/^\./, '');
}

/** Refuses data that aliases or cycles make too big to walk. */
export function limitValues(data: unknown): void {
  let values = 0;
  const walk = (value: unknown, depth: number): void => {
    if (++values > MAX_VALUES || depth > MAX_DEPTH) {
      throw new Mistake(
        `expands to more than ${MAX_VALUES} values or ${MAX_DEPTH} levels. Use fewer aliases, and none inside its own anchor.`,
      );
    }
    if (typeof value !== 'object' || value === null) return;
    for (const child of Object.values(value)) walk(child, depth + 1);
  };
  walk(data, 0);
}
