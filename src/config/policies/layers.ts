import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Check } from '../../data/codecs.js';
import { decode, flag, list, within } from '../codecs.js';
import { fieldsAt, own, showPath, type KeyPath } from '../data.js';
import type { Host } from '../hostVariables.js';
import { Mistake, type Reading } from '../reading.js';
import { loadSource, type Source } from '../source.js';
import type { Layer, Rule } from './policy.js';

const asWritten = (text: string) => text;

/** A parsed file as a layer of settings. */
export function layerOf(reading: Reading, { label, documents }: Source): Layer {
  return {
    reading,
    root: Object.fromEntries(documents.flatMap((document) => Object.entries(document))),
    place: (path) => `${label}: ${showPath(path)}`,
    expand: asWritten,
  };
}

/**
 * The files among `paths` that exist, in that order. `loaded` stands in its own place, or else last.
 * A broken file is a mistake, since it may hold a rule.
 */
export function layersAt(
  { reading, file }: Host,
  paths: readonly string[],
  loaded?: Layer,
): readonly Layer[] {
  const layers = [...new Set(paths.map((path) => resolve(path)))].flatMap((path) => {
    if (loaded && path === join(file.folder, file.fileName ?? '')) return [loaded];
    const source = reading.exists(path) && loadSource(reading, path);
    return source ? [layerOf(reading, source)] : [];
  });
  return !loaded || layers.includes(loaded) ? layers : [...layers, loaded];
}

/** The files with an extension in a folder, or the path itself if it is no folder. */
export function filesIn(reading: Reading, path: string, extension: string): readonly string[] {
  if (!reading.exists(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  const names = reading.attempt(path, () => {
    try {
      return readdirSync(path);
    } catch {
      throw new Mistake('may not be read. Check its permissions.');
    }
  });
  return (names ?? [])
    .filter((name) => name.endsWith(extension))
    .sort()
    .map((name) => join(path, name));
}

/** The folders from the root of the repository down to `folder`. Outside one, just `folder`. */
export function projectFolders(folder: string): readonly string[] {
  const folders = [folder];
  for (let at = folder; !existsSync(join(at, '.git')); folders.unshift((at = dirname(at)))) {
    if (at === dirname(at)) return [folder];
  }
  return folders;
}

/** Each of some paths in each of the project's folders. */
export function inProject({ project }: Host, ...paths: readonly string[]): readonly string[] {
  return projectFolders(project ?? process.cwd()).flatMap((folder) =>
    paths.map((path) => join(folder, path)),
  );
}

/** The folder that a variable names, or else one below the home folder. */
export function userFolder({ reading }: Host, variable: string, usual = ''): string {
  return own(reading.env, variable) || join(homedir(), usual);
}

/** Where an administrator puts a host's settings on this system. */
export function systemFolder(folders: { linux: string; darwin: string; win32: string }): string {
  return own<string>(folders, process.platform) ?? folders.linux;
}

/** The map below some keys of a layer, which is empty if it is not there. */
export function below(layer: Layer, ...keys: KeyPath): Layer {
  return { ...within(layer, ...keys), root: keys.reduce(fieldsAt, layer.root) };
}

/** Decodes one setting. */
export function settingAt<A>(layer: Layer, key: string, type: Check<A>): A | undefined {
  return own<A | undefined>(decode(layer, { [key]: type }, { [key]: own(layer.root, key) }), key);
}

/** A setting that lists names. */
export const namesAt = (layer: Layer, key: string) => settingAt(layer, key, list(asWritten, false));

/** A setting that is on or off. */
export const flagAt = (layer: Layer, key: string) => settingAt(layer, key, flag(asWritten));

/** All names that any layer lists under any of the keys. */
export function namesIn(layers: readonly Layer[], ...keys: readonly string[]): readonly string[] {
  return layers.flatMap((layer) => keys.flatMap((key) => namesAt(layer, key) ?? []));
}

/** The value of the last layer that has one. */
export function lastOf<A>(layers: readonly Layer[], read: (layer: Layer) => A | undefined) {
  return layers.map(read).findLast((value) => value !== undefined);
}

/** The rule of a setting that lists tools. `toolsOf` gives the server's tools that one item means. */
export function listRule(
  layer: Layer,
  key: string,
  effect: Rule['effect'],
  toolsOf: (item: string) => readonly string[] = (name) => [name],
): Rule {
  return { tools: namesAt(layer, key)?.flatMap(toolsOf) ?? [], effect, place: layer.place([key]) };
}
