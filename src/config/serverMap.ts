import { homedir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import type { ConnectionConfig } from '../index.js';
import { decode, list, NOT_UTF8, type Place } from './codecs.js';
import { fieldsAt, isFields, own, showPath, type Fields, type KeyPath } from './data.js';
import { hostEntry } from './hostEntry.js';
import type { Reading } from './reading.js';
import type { Origin, Source } from './source.js';

/** Connections by name, in the order of the file. */
export type Entries = readonly (readonly [string, ConnectionConfig])[];

const PATHS: readonly KeyPath[] = [
  ['mcpServers'],
  ['servers'],
  ['mcp', 'servers'],
  ['mcp.servers'],
];

/** The project that a file belongs to, where its name or its folder says so. */
function projectOf(reading: Reading, { folder, fileName }: Origin): string | undefined {
  const { workspaceFolder } = reading.options;
  if (workspaceFolder !== undefined) return resolve(workspaceFolder);
  if (fileName === undefined) return undefined;
  const hidden = ['.vscode', '.cursor', '.gemini'].includes(basename(folder));
  const project = hidden ? dirname(folder) : fileName === '.mcp.json' ? folder : undefined;
  return project === homedir() ? undefined : project;
}

function workspaceOf(reading: Reading, origin: Origin): string {
  // A file in the home folder serves whichever project is open.
  const isPersonal =
    [origin.folder, dirname(origin.folder)].includes(homedir()) &&
    [origin.fileName ?? '', basename(origin.folder)].some((name) => name.startsWith('.'));
  return projectOf(reading, origin) ?? (isPersonal ? process.cwd() : origin.folder);
}

function valueAt(root: Fields, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (parent, key) => (isFields(parent) ? own(parent, key) : undefined),
    root,
  );
}

function rootOf({ documents }: Source): Fields {
  return Object.fromEntries(documents.flatMap((document) => Object.entries(document)));
}

/** Where a file keeps its servers. A later place wins. */
export function serverPaths(reading: Reading, source: Source): readonly KeyPath[] {
  const root = rootOf(source);
  // Claude Code keeps each project's own servers in the user's file.
  const perProject = ['projects', workspaceOf(reading, source), 'mcpServers'];
  return [...PATHS, perProject].filter((path) => valueAt(root, path) !== undefined);
}

/** Decodes the server maps at `paths`. Entries that `wanted` turns down are not looked at. */
export function readServerMap(
  reading: Reading,
  source: Source,
  paths: readonly KeyPath[],
  wanted: (name: string) => boolean = () => true,
): Entries {
  const root = rootOf(source);
  const mcp = fieldsAt(root, 'mcp');
  const under =
    (...prefix: KeyPath): Place =>
    (path) =>
      `${source.label}: ${showPath([...prefix, ...path])}`;

  const expand = (text: string) => text;
  const lists = { allowed: list(expand, false), excluded: list(expand, false) };
  const { allowed, excluded } = decode({ reading, place: under('mcp'), expand }, lists, mcp);

  const found = paths.flatMap((path) => {
    const servers = valueAt(root, path) ?? {};
    if (isFields(servers)) {
      return Object.entries(servers).map(([name, entry]) => [name, { entry, path }] as const);
    }
    return reading.fail(under(...path)([]), 'must be a map of names to servers.') ?? [];
  });

  const inputs = root.inputs ?? mcp.inputs;
  const host = { reading, workspace: workspaceOf(reading, source), inputs };
  // Hosts start a project's servers in the project, and its relative arguments count on that.
  const cwd = projectOf(reading, source);
  return [...new Map(found)]
    .filter(
      ([name]) => wanted(name) && !excluded?.includes(name) && (allowed?.includes(name) ?? true),
    )
    .flatMap(([name, { entry, path }]) => {
      if (name.includes('\uFFFD')) reading.fail(under(...path, name)([]), NOT_UTF8);
      const config = hostEntry(host, entry, under(...path, name));
      if (!config) return [];
      const runsInProject = cwd !== undefined && 'command' in config;
      return [[name, runsInProject ? { cwd, ...config } : config] as const];
    });
}
