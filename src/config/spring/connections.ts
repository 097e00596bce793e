import type { ConnectionConfig } from '../../index.js';
import { decode, NOT_UTF8, refine, text, word } from '../codecs.js';
import { relaxed, type Fields } from '../data.js';
import { envFileOf, isEnabled, localEntry, remoteEntry, toUrl, type EntryScope } from '../entry.js';
import type { Entries } from '../serverMap.js';
import { refuseUnfilled } from '../unfilled.js';
import { bind } from './bind.js';
import { withEndpoint } from './endpoint.js';
import { TRANSPORTS, type Transport } from './keys.js';
import { PREFIX, type Layer, type Property } from './properties.js';

/** The properties of one connection, with paths that start below its name. */
export interface Declared {
  readonly name: string;
  readonly transport: Transport;
  readonly place: string;
  /** By the layer's number, for the layers that mention it. */
  readonly layers: Record<number, Property[]>;
}

function transportOf({
  path: [group = '', next = 'connections'],
}: Property): Transport | undefined {
  const transports = Object.keys(TRANSPORTS) as Transport[];
  const transport = transports.find((name) => relaxed(name) === relaxed(group));
  return relaxed(next) === 'connections' ? transport : undefined;
}

/** Whether a property of the client belongs to a connection, or is a heading with none below it. */
export function isAboutConnections(property: Property): boolean {
  return transportOf(property) !== undefined && (property.path.length > 2 || property.value === '');
}

/** Sorts the client's properties into connections, in the order in which they first appear. */
export function declaredIn(layers: readonly Layer[]): readonly Declared[] {
  const declared = new Map<string, Declared>();
  layers.forEach((layer, index) => {
    for (const property of layer) {
      const [, , name, ...path] = property.path;
      const transport = transportOf(property);
      if (!transport || name === undefined) continue;
      const key = [...PREFIX, transport, 'connections', name].join('.');
      const connection: Declared = declared.get(key) ?? {
        name,
        transport,
        place: `${property.origin}: ${key}`,
        layers: {},
      };
      declared.set(key, connection);
      (connection.layers[index] ??= []).push({ ...property, path });
    }
  });
  return [...declared.values()];
}

function remote(
  scope: EntryScope,
  fields: Fields,
  name: string,
  transport: Exclude<Transport, 'stdio'>,
): ConnectionConfig | undefined {
  const { type, endpointKey, defaultEndpoint } = TRANSPORTS[transport];
  const { url } = decode(scope, { url: refine(word(scope.expand), toUrl) }, fields);
  const endpoint = decode(scope, { [endpointKey]: text(scope.expand) }, fields)[endpointKey];
  if (fields.url === undefined) {
    scope.reading.fail(scope.place([]), 'has no "url". Add the address of the server.');
  }
  const complete = scope.reading.attempt(
    scope.place([endpointKey]),
    () => url && withEndpoint(url, endpoint?.trim() || defaultEndpoint, defaultEndpoint),
  );
  return remoteEntry(scope, fields, name, complete, type);
}

/** Decodes the connections that are written in the Spring files themselves. */
export function readDeclared(outer: EntryScope, declared: readonly Declared[]): Entries {
  const names = new Set(declared.map(({ name }) => name));
  const taken = new Set<string>();
  const freeName = ({ name, transport, place }: Declared): string => {
    // Spring keeps a map for each transport, so two of them may use one name.
    let free = name;
    while (taken.has(free) || (free !== name && names.has(free))) free += `-${transport}`;
    taken.add(free);
    if (free !== name) {
      outer.reading.warn(place, `is called "${free}" here, since another transport has its name.`);
    }
    return free;
  };

  const read = (connection: Declared): Entries[number] | undefined => {
    const { transport, layers, place: whole } = connection;
    const { keys } = TRANSPORTS[transport];
    const { fields, place } = bind(outer.reading, Object.values(layers), keys, whole);
    const scope = { ...outer, place };
    if (!isEnabled(scope, fields)) return undefined;
    if (connection.name.includes('\uFFFD')) scope.reading.fail(whole, NOT_UTF8);
    refuseUnfilled(scope, fields);
    const name = freeName(connection);
    const config =
      transport === 'stdio'
        ? localEntry(scope, fields, envFileOf(scope, fields))
        : remote(scope, fields, name, transport);
    return config && [name, config];
  };
  return declared
    .map((connection) => outer.reading.server(connection.name, () => read(connection)))
    .filter((entry) => entry !== undefined);
}
