import { relaxed, type KeyPath } from '../data.js';
import type { Reading } from '../reading.js';
import { CLIENT_KEYS, TRANSPORTS } from './keys.js';
import { PREFIX, splitKey, type Layer } from './properties.js';

const START = `${PREFIX.join('_').toUpperCase()}_`;

/** Matches a key as a variable spells it, with or without `_` between its words. */
function spelling(key: string): string {
  return key.replace(/[A-Z]/g, '_?$&').replace(/[-.]/g, '_?');
}

const bare = (name: string) => relaxed(name).replaceAll('.', '');

/** A variable cannot spell `my-server` or `X-Api-Key`, so it borrows the spelling in the files. */
function spelledIn(
  layers: readonly Layer[],
  parent: KeyPath,
  name: string,
  isLeaf: boolean,
): string | undefined {
  const wanted = parent.map(bare).join('.');
  return layers
    .flat()
    .filter(({ path }) => path.slice(0, parent.length).map(bare).join('.') === wanted)
    .map(({ path }) => path.slice(parent.length, isLeaf ? undefined : parent.length + 1).join('.'))
    .find((known) => bare(known) === bare(name));
}

function connectionPath(layers: readonly Layer[], variable: string): KeyPath | undefined {
  for (const [transport, { keys }] of Object.entries(TRANSPORTS)) {
    const start = new RegExp(`^${spelling(transport)}_connections_`, 'i').exec(variable)?.[0];
    if (start === undefined) continue;
    const plain = keys
      .filter((key) => key !== 'env' && key !== 'headers')
      .map(spelling)
      .join('|');
    const ending = new RegExp(`^(?:(${plain})(?:_(\\d+)_?)?|(env|headers)_(.+))$`, 'i');
    const words = variable.slice(start.length).split('_');
    const parent = [transport, 'connections'];
    // A name may itself hold a key's word, as `my-env` does: one that the files know comes first.
    const splits = words.slice(1).flatMap((_, index) => {
      const name = words.slice(0, index + 1).join('_');
      const match = ending.exec(words.slice(index + 1).join('_'));
      return match ? [{ name, match, known: spelledIn(layers, parent, name, false) }] : [];
    });
    const split = splits.find(({ known }) => known !== undefined) ?? splits[0];
    if (!split) return undefined;
    const [, key, index, map = '', entry = ''] = split.match;
    const connection = [...parent, split.known ?? split.name.toLowerCase()];
    if (key) return index === undefined ? [...connection, key] : [...connection, key, index];
    const fresh = relaxed(map) === 'headers' ? entry.replaceAll('_', '-').toLowerCase() : entry;
    return [...connection, map, spelledIn(layers, [...connection, map], entry, true) ?? fresh];
  }
  return undefined;
}

/** The `SPRING_AI_MCP_CLIENT_*` variables, as a layer on top of the client's properties. */
export function overrides({ env }: Reading, layers: readonly Layer[]): Layer {
  return Object.entries(env).flatMap(([variable, value]) => {
    if (!variable.startsWith(START) || value === undefined) return [];
    const rest = variable.slice(START.length);
    const key = CLIENT_KEYS.find((known) => bare(known) === bare(rest));
    const path = key ? splitKey(key) : (connectionPath(layers, rest) ?? [rest]);
    return [{ path, value, origin: 'environment', place: `environment: ${variable}` }];
  });
}
