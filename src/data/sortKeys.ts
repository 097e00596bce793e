import { isRecord } from './values.js';

/** Orders texts the same way in every locale. */
export const byCodeUnits = (a: string, b: string) => (a < b ? -1 : Number(a > b));

/** A replacer for `JSON.stringify`, which makes its text the same for any order of keys. */
export const sortKeys = (_key: string, value: unknown) =>
  isRecord(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => byCodeUnits(a, b)))
    : value;
