import type { ConnectionConfig } from '../index.js';
import { NOT_UTF8, within } from './codecs.js';
import { fieldsAt, isFields, own, type Fields, type KeyPath } from './data.js';
import { URL_KEYS } from './entryKeys.js';
import { projectOf, workspaceOf } from './folders.js';
import { hostEntry } from './hostEntry.js';
import type { HostFile } from './hosts/dialect.js';
import { dialectOf } from './hosts/dialectOf.js';
import type { Host } from './hostVariables.js';
import { linkedPlaces } from './links.js';
import { layerOf } from './policies/layers.js';
import { policiesOf } from './policies/policiesOf.js';
import { admittedBy } from './policies/policy.js';
import type { Reading } from './reading.js';
import type { Source } from './source.js';
import { narrowest } from './toolLists.js';

/** Connections by name, in the order of the file. */
export type Entries = readonly (readonly [string, ConnectionConfig])[];

const PATHS: readonly KeyPath[] = [
  ['mcpServers'],
  ['servers'],
  ['mcp', 'servers'],
  ['mcp.servers'],
];

function valueAt(root: Fields, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (parent, key) => (isFields(parent) ? own(parent, key) : undefined),
    root,
  );
}

function hostFileOf(reading: Reading, source: Source): HostFile {
  return { ...source, root: layerOf(reading, source).root };
}

function hostOf(reading: Reading, file: HostFile): Host {
  return {
    reading,
    file,
    dialect: dialectOf(file),
    project: projectOf(reading.options, file),
    workspace: workspaceOf(reading.options, file),
    inputs: file.root.inputs ?? fieldsAt(file.root, 'mcp').inputs,
  };
}

/** Keys such as `$schema` and `_comment` are no servers. */
const isNote = (key: string, value: unknown) => /^[$_/]/.test(key) && !isFields(value);

/** Whether a file has its servers at the top, as a Claude Code plugin does. */
function isBareMap({ root, fileName }: HostFile): boolean {
  const values = Object.entries(root).flatMap(([key, value]) =>
    isNote(key, value) ? [] : [value],
  );
  const hasAddress = (entry: Fields) =>
    ['command', ...URL_KEYS].some((key) => typeof entry[key] === 'string');
  return (
    values.filter(isFields).some(hasAddress) && (fileName === '.mcp.json' || values.every(isFields))
  );
}

/** Where a file keeps its servers. A later place wins. */
export function serverPaths(reading: Reading, source: Source): readonly KeyPath[] {
  const file = hostFileOf(reading, source);
  const ownPath = dialectOf(file).path?.(file.root);
  // Claude Code keeps each project's own servers in the user's file.
  const perProject = ['projects', workspaceOf(reading.options, source), 'mcpServers'];
  const isThere = (path: KeyPath) => valueAt(file.root, path) !== undefined;
  if (ownPath && isThere(ownPath)) return [ownPath];
  const usual = [...PATHS, perProject].filter(isThere);
  return usual.length === 0 && isBareMap(file) ? [[]] : usual;
}

/** Decodes the server maps at `paths`. Entries that `wanted` turns down are not looked at. */
export function readServerMap(
  reading: Reading,
  source: Source,
  paths: readonly KeyPath[],
  wanted: (name: string) => boolean = () => true,
): Entries {
  const file = hostFileOf(reading, source);
  const scope = layerOf(reading, source);
  const { root } = scope;
  const found = paths.flatMap((path) => {
    const servers = valueAt(root, path) ?? {};
    if (!isFields(servers)) {
      return reading.fail(scope.place(path), 'must be a map of names to servers.') ?? [];
    }
    return Object.entries(servers)
      .filter(([name, entry]) => !isNote(name, entry))
      .map(([name, entry]) => [name, { entry, path: [...path, name] }] as const);
  });

  const host = hostOf(reading, file);
  const { project } = host;
  // A link to a host's file must not be a way around what that host turns off.
  const linked = linkedPlaces(source).map((place) => hostOf(reading, { ...file, ...place }));
  const policies = [host, ...linked].flatMap((each) => policiesOf(each, scope));

  const read = (name: string, entry: unknown, path: KeyPath): ConnectionConfig | undefined => {
    if (name.includes('\uFFFD')) reading.fail(scope.place(path), NOT_UTF8);
    const config = hostEntry(host, name, entry, within(scope, ...path).place);
    if (!config) return undefined;
    const [refusal] = policies.flatMap((policy) => policy.refusal?.(name, config) ?? []);
    if (refusal) return reading.warn(scope.place(path), `is left out: ${refusal}`);
    const rules = policies.flatMap((policy) => policy.rules?.(name) ?? []);
    const elsewhere = admittedBy(scope, rules);
    if (elsewhere.includeTools?.length === 0) {
      reading.warn(scope.place(path), "has no tools, since the host's settings turn them off.");
    }
    // Hosts start a project's servers in the project, and its relative arguments count on that.
    const cwd = project !== undefined && 'command' in config && { cwd: project };
    return { ...cwd, ...config, ...narrowest(config, elsewhere) };
  };

  return [...new Map(found)]
    .filter(([name]) => wanted(name) && !policies.some((policy) => policy.isOff?.(name)))
    .flatMap(([name, { entry, path }]) => {
      const config = reading.server(name, () => read(name, entry, path));
      return config ? [[name, config] as const] : [];
    });
}
