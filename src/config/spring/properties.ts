import { homedir } from 'node:os';
import {
  isFields,
  isScalar,
  limitValues,
  own,
  relaxed,
  type Fields,
  type KeyPath,
} from '../data.js';
import { replacePlaceholders, resolveOnce, unset, type Expand } from '../placeholders.js';
import type { Reading } from '../reading.js';
import type { Syntax } from '../unfilled.js';

/** One value of a Spring document. */
export interface Property {
  /** The parts of its key, as written. */
  readonly path: KeyPath;
  readonly value: string;
  /** Its file, or the environment. */
  readonly origin: string;
  /** The origin and the key, for messages. */
  readonly place: string;
}

/** The properties of one document. A later layer wins. */
export type Layer = readonly Property[];

/** The key under which all of the client's properties are. */
export const PREFIX: KeyPath = ['spring', 'ai', 'mcp', 'client'];

/** Splits a key at its dots, except in brackets. */
export function splitKey(key: string): KeyPath {
  return [...key.matchAll(/\[([^\][]*)\]|[^.[]+/g)].map(([part, inner]) => inner ?? part);
}

/** The form in which two spellings of a key are equal. */
export function canonical(path: KeyPath): string {
  return path.map(relaxed).join('.');
}

/** Whether a property is `prefix` or lies below it. */
export function isUnder({ path }: Property, prefix: KeyPath): boolean {
  return canonical(path.slice(0, prefix.length)) === canonical(prefix);
}

/** Turns nested and dotted keys alike into a list of properties. */
export function flatten(document: Fields, label: string): Layer {
  const walk = (value: unknown, key: string): Property[] => {
    if (Array.isArray(value) && value.length > 0) {
      return value.flatMap((item, index) => walk(item, `${key}[${index}]`));
    }
    if (isFields(value) && Object.keys(value).length > 0) {
      return Object.entries(value).flatMap(([name, child]) =>
        walk(child, key === '' || name.startsWith('[') ? key + name : `${key}.${name}`),
      );
    }
    if (value === undefined) return [];
    const text = isScalar(value) ? String(value) : '';
    return [{ path: splitKey(key), value: text, origin: label, place: `${label}: ${key}` }];
  };
  limitValues(document);
  return walk(document, '');
}

/** A property's value in the environment, under its own name or as Spring spells it there. */
export function fromEnvironment({ env }: Reading, name: string): string | undefined {
  const upper = splitKey(name).join('_').toUpperCase();
  return (
    own(env, name) ?? own(env, upper.replaceAll('-', '')) ?? own(env, upper.replaceAll('-', '_'))
  );
}

/** Spring fills in, or refuses, all that stands in `${…}`. */
export const SPRING_SYNTAX: Syntax = {
  literal: (text) => replacePlaceholders(text, () => '_'),
  advice: 'For a variable, write ${NAME}.',
};

/** Spring's placeholder rules: `${name}` or `${name:default}`, from the environment or `layers`. */
export function springExpander(reading: Reading, layers: readonly Layer[]): Expand {
  const once = resolveOnce();
  const system: Readonly<Record<string, string>> = {
    'user.home': homedir(),
    'user.dir': process.cwd(),
  };
  let values: ReadonlyMap<string, string> | undefined;

  const valueOf = (body: string): string => {
    // The colon of a placeholder inside the name does not start the default.
    const colon = replacePlaceholders(body, (inner) => '_'.repeat(inner.length + 3)).indexOf(':');
    const name = expand(colon < 0 ? body : body.slice(0, colon));
    const outer = fromEnvironment(reading, name);
    if (outer !== undefined) return reading.fill(name, outer);
    const folder = own(system, name);
    if (folder !== undefined) return folder;
    values ??= new Map(layers.flat().map(({ path, value }) => [canonical(path), value]));
    const value = values.get(canonical(splitKey(name)));
    if (value !== undefined)
      return reading.fill(
        name,
        once(name, () => expand(value)),
      );
    if (colon < 0) throw unset(body, ':');
    return reading.fill(name, expand(body.slice(colon + 1)));
  };
  const expand: Expand = (text) => replacePlaceholders(text, valueOf, { escapes: true });
  return expand;
}
