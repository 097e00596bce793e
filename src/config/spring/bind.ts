import type { Place } from '../codecs.js';
import type { Fields, KeyPath } from '../data.js';
import { unknownKey } from '../misspelt.js';
import type { Reading } from '../reading.js';
import { TOOL_LIST_KEYS } from '../toolLists.js';
import { canonical, isUnder, splitKey, type Layer, type Property } from './properties.js';

const LISTS = ['args', 'scopes', 'oauthScopes', ...TOOL_LIST_KEYS];
const MAPS = ['env', 'headers', 'oauth', 'auth'];

/** Values by key, and where each came from. */
export interface Bound {
  readonly fields: Fields;
  readonly place: Place;
}

/** Keeps the properties below a prefix, with the prefix cut from their paths. */
export function below(layers: readonly Layer[], prefix: KeyPath): readonly Layer[] {
  return layers.map((layer) =>
    layer
      .filter((property) => isUnder(property, prefix))
      .map((property) => ({ ...property, path: property.path.slice(prefix.length) })),
  );
}

/** A value and the properties that it was made of, by their path in it. */
type Binding = readonly [value: unknown, parts: readonly Property[]];

function bindScalar(layers: readonly Layer[]): Binding {
  const last = layers.flat().at(-1) as Property;
  return [last.path.length > 0 ? {} : last.value, [{ ...last, path: [] }]];
}

/** A later layer replaces a list whole. */
function bindList(reading: Reading, layers: readonly Layer[]): Binding {
  const layer = layers.findLast(({ length }) => length > 0) ?? [];
  if (layer.at(-1)?.path.length === 0) return bindScalar([layer]);
  const items = layer
    .filter(({ path }) => path.length > 0)
    .sort((a, b) => Number(a.path[0]) - Number(b.path[0]));
  const nested = items.find(({ path }) => path.length > 1 || !/^\d+$/.test(path[0] ?? ''));
  const stray = items.find(({ path }, index) => Number(path[0]) !== index);
  if (nested) {
    // What follows the index is the start of a value, so it is not shown.
    const place = nested.place.replace(/(\[\d+\])\.[^[]*$/, '$1');
    reading.fail(place, 'a list holds only text. Quote an item that has ": " in it.');
  } else if (stray) {
    reading.fail(stray.place, 'the items of a list must be numbered 0, 1, 2 and so on.');
  }
  return [items.map(({ value }) => value), items];
}

/** Maps merge by key. */
function bindMap(layers: readonly Layer[]): Binding {
  const all = layers.flat();
  const entries = all
    .filter(({ path }) => path.length > 0)
    .map((property) => ({ ...property, path: [property.path.join('.')] }));
  const plain = all.find(({ path, value }) => path.length === 0 && value !== '');
  if (plain) return bindScalar([[plain]]);
  const map = Object.fromEntries(entries.map(({ path, value }) => [path.join(), value]));
  return [map, entries];
}

/** Gathers the properties that `keys` name, in any spelling, and warns about the others. */
export function bind(
  reading: Reading,
  layers: readonly Layer[],
  keys: readonly string[],
  whole: string,
): Bound {
  const known = keys.map((key) => `${canonical(splitKey(key))}.`);
  for (const { path, value, place } of layers.flat()) {
    const key = `${canonical(path)}.`;
    const isBlankParent =
      value === '' && (path.length === 0 || known.some((it) => it.startsWith(key)));
    if (!isBlankParent && !known.some((it) => key.startsWith(it))) {
      const warning = 'is ignored: rxmcp has no such setting. Check its spelling and indentation.';
      unknownKey(reading, place, path[0] ?? '', warning);
    }
  }

  const places = new Map<string, string>();
  const fields = keys.flatMap((key) => {
    const own = below(layers, splitKey(key));
    if (own.every(({ length }) => length === 0)) return [];
    const bindKind = MAPS.includes(key) ? bindMap : bindScalar;
    const [value, parts] = LISTS.includes(key) ? bindList(reading, own) : bindKind(own);
    for (const { path, place } of parts) places.set([key, ...path].join('\n'), place);
    // As in Spring, a key with nothing after it keeps its default.
    return value === '' ? [] : [[key, value] as const];
  });
  return {
    fields: Object.fromEntries(fields),
    place: (path) => places.get(path.join('\n')) ?? whole,
  };
}
