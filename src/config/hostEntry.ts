import type { ConnectionConfig } from '../index.js';
import { choice, decode, refine, word, type Place } from './codecs.js';
import { fieldsAt, isFields, relaxed, type Fields, type KeyPath } from './data.js';
import { envFileOf, isEnabled, LOCAL_KEYS, localEntry, REMOTE_KEYS } from './entry.js';
import { remoteEntry, toUrl, type EntryScope } from './entry.js';
import { hostExpander, type Host } from './hostVariables.js';

const URL_KEYS = ['httpUrl', 'serverUrl', 'url'] as const;
const TYPE_KEYS = ['type', 'transportType', 'transport'] as const;
const LOCAL = [...LOCAL_KEYS, ...TYPE_KEYS];
// A remote entry's variables serve its placeholders.
const REMOTE = [...REMOTE_KEYS, ...URL_KEYS, ...TYPE_KEYS, 'env', 'envFile'];
const KEYS = new Map([...LOCAL, ...REMOTE].map((key) => [relaxed(key), key]));

const TYPES = {
  stdio: 'stdio',
  local: 'stdio',
  http: 'http',
  streamable: 'http',
  streamableHttp: 'http',
  httpStream: 'http',
  sse: 'sse',
  ws: 'remote',
  websocket: 'remote',
  remote: 'remote',
} as const;

/** An entry under our spelling of its keys, with a nested `transport` lifted, and where each key was. */
function normalize(entry: Fields): { fields: Fields; paths: ReadonlyMap<string, KeyPath> } {
  const found = Object.entries(entry)
    .flatMap(([key, value]) =>
      key === 'transport' && isFields(value)
        ? Object.entries(value).map(([inner, value]) => ({ key: inner, path: [key, inner], value }))
        : [{ key, path: [key], value }],
    )
    .filter(({ value }) => value != null)
    .map((field) => ({ ...field, key: KEYS.get(relaxed(field.key)) ?? field.key }));
  return {
    fields: Object.fromEntries(found.map(({ key, value }) => [key, value])),
    paths: new Map(found.map(({ key, path }) => [key, path])),
  };
}

/** Cursor takes `"command": "npx -y server"`. A path may hold blanks, so only a bare name is split. */
function splitCommand(fields: Fields): Fields {
  const { command, args = [] } = fields;
  const hasArgs = !Array.isArray(args) || args.length > 0;
  if (hasArgs || typeof command !== 'string' || !/^[\w.-]+ [^"']*$/.test(command)) return fields;
  const [program, ...rest] = command.trim().split(/ +/);
  return { ...fields, command: program, args: rest };
}

function remote(
  scope: EntryScope,
  fields: Fields,
  urlKey: string,
  type: string | undefined,
): ConnectionConfig | undefined {
  const address = refine(word(scope.expand), (url) =>
    /^(unix|pipe):/i.test(url)
      ? scope.reading.warn(scope.place([]), 'is skipped: sockets and pipes are not supported.')
      : toUrl(url),
  );
  const url = decode(scope, { [urlKey]: address }, fields)[urlKey];
  const meant = urlKey === 'httpUrl' ? 'http' : type;
  return remoteEntry(scope, fields, url, meant === 'http' || meant === 'sse' ? meant : undefined);
}

/** Decodes one entry of a server map. There is no result for one that is disabled or wrong. */
export function hostEntry(host: Host, entry: unknown, at: Place): ConnectionConfig | undefined {
  const { reading } = host;
  if (!isFields(entry)) return reading.fail(at([]), 'must be a map with a "command" or a "url".');
  const { fields, paths } = normalize(entry);
  const place: Place = ([key, ...rest]) =>
    at(key === undefined ? [] : [...(paths.get(key) ?? [key]), ...rest]);
  const env = fieldsAt(fields, 'env');
  const expand = hostExpander(host, env)();
  const early = { reading, place, expand, folder: host.workspace, commas: false };
  if (!isEnabled(early, fields)) return undefined;

  const fromFile = envFileOf(early, fields);
  const expander = hostExpander(host, env, fromFile);
  const scope = { ...early, expand: expander() };
  const typeKey = TYPE_KEYS.find((key) => key in fields) ?? 'type';
  const types = choice(scope.expand, TYPES, 'stdio, http, sse, ws');
  const type = decode(scope, { [typeKey]: types }, fields)[typeKey];
  const urlKey = URL_KEYS.find((key) => key in fields);

  if (!type && 'command' in fields === (urlKey !== undefined)) {
    const keys = Object.keys(fields).join(', ') || 'none';
    const fix = urlKey
      ? `has both "command" and "${urlKey}". Remove one, or set "type".`
      : `needs a "command" or a "url". Its keys: ${keys}.`;
    return reading.fail(place([]), fix);
  }
  const isLocal = type ? type === 'stdio' : !urlKey;
  for (const key of Object.keys(fields).filter((it) => !(isLocal ? LOCAL : REMOTE).includes(it))) {
    const kind = isLocal ? 'local' : 'remote';
    reading.warn(place([key]), `is ignored: rxmcp has no such setting for a ${kind} server.`);
  }
  if (isLocal) return localEntry(scope, splitCommand(fields), fromFile, expander);
  if (!urlKey) return reading.fail(place([]), 'has no "url". Add the address of the server.');
  return remote(scope, fields, urlKey, type);
}
