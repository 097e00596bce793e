import { fileURLToPath } from 'node:url';
import { McpClientError } from '../index.js';
import { isFields, limitValues } from './data.js';
import type { ConfigOptions, LoadedConfig, ParseOptions, Settings } from './options.js';
import { Mistake, Reading } from './reading.js';
import { withSecrets } from './secrets.js';
import { readServerMap, serverPaths } from './serverMap.js';
import { loadSource, parseSource, type Source } from './source.js';
import { readSpring } from './spring/readSpring.js';

const EXPECTED =
  'Put the servers under "mcpServers", "servers", "spring.ai.mcp.client" or your host\'s own key, such as "mcp_servers".';

/** Tells the two families apart by their keys. */
function interpret(reading: Reading, source: Source): Settings {
  if (source.documents.length === 0) throw new Mistake(`is empty. ${EXPECTED}`);
  // A Spring file may leave the client to a profile's file, and have `servers` of another kind.
  const isSpring =
    /^application\./.test(source.fileName ?? '') ||
    source.documents.some((document) => Object.keys(document).some((key) => /^spring/i.test(key)));
  const spring = isSpring ? readSpring(reading, source) : undefined;
  if (spring) return spring;
  const paths = serverPaths(reading, source);
  if (paths.length === 0) throw new Mistake(`names no MCP servers. ${EXPECTED}`);
  return { connections: Object.fromEntries(readServerMap(reading, source, paths)) };
}

function finish(reading: Reading, source: Source | undefined): LoadedConfig {
  const settings = source && reading.attempt(source.label, () => interpret(reading, source));
  const { error, warnings } = reading;
  if (error) throw error;
  const entries = Object.entries(settings?.connections ?? {}).map(
    ([name, entry]) => [name, withSecrets(entry, reading.filledIn)] as const,
  );
  return { ...settings, connections: Object.fromEntries(entries), warnings };
}

/** The path of a config file, from what a caller may give. */
export function toPath(path: string | URL): string {
  if (typeof path === 'string' && path !== '') return path;
  if (path instanceof URL && path.protocol === 'file:') return fileURLToPath(path);
  throw new McpClientError('config', 'The config file must be given as a path or a file: URL.');
}

/** Reads a file. `reading` keeps the list of files needed, even when this throws. */
export function readConfig(reading: Reading, path: string): LoadedConfig {
  return finish(reading, loadSource(reading, path));
}

/**
 * Reads the config file of Spring AI or of an MCP host into options for a client.
 *
 * @remarks
 * Rejects with a `config` error that lists every mistake by file and line or key, and shows no value.
 *
 * @example
 * ```ts
 * const mcp = createClient(await loadConfig('.vscode/mcp.json', { inputs: { token } }));
 * ```
 */
export function loadConfig(path: string | URL, options: ConfigOptions = {}): Promise<LoadedConfig> {
  return new Promise((resolve) => resolve(readConfig(new Reading(options), toPath(path))));
}

/**
 * Does what {@link loadConfig} does for a file's text, or for the object that it parses to.
 *
 * @remarks
 * Files that it names are looked for in the working directory.
 */
export function parseConfig(input: string | object, options: ParseOptions = {}): LoadedConfig {
  const reading = new Reading(options);
  const origin = { label: 'config', folder: process.cwd() };
  if (typeof input === 'string') {
    return finish(reading, parseSource(reading, input, origin, options.format));
  }
  const source = reading.attempt(origin.label, () => {
    if (!isFields(input) || ArrayBuffer.isView(input))
      throw new Mistake('must be text or a map of settings.');
    limitValues(input);
    return { ...origin, documents: [input] };
  });
  return finish(reading, source);
}
