import { defined } from '../data/values.js';
import type { ConnectionConfig } from '../index.js';
import { keyword, decode, flag, refine, word, type Place } from './codecs.js';
import { fieldsAt, isFields, type Fields } from './data.js';
import { envFileOf, isEnabled, localEntry, remoteEntry, toUrl, type EntryScope } from './entry.js';
import { LOCAL, normalize, REMOTE, splitCommand, TYPE_KEYS, URL_KEYS } from './entryKeys.js';
import { isHostsFile } from './folders.js';
import { hostExpander, hostSyntax, type Host } from './hostVariables.js';
import { unknownKey } from './misspelt.js';
import { refuseUnfilled } from './unfilled.js';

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

function remote(
  scope: EntryScope,
  fields: Fields,
  name: string,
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
  const transport = meant === 'http' || meant === 'sse' ? meant : undefined;
  return remoteEntry(scope, fields, name, url, transport);
}

/** Decodes one entry of a server map. There is no result for one that is disabled or wrong. */
export function hostEntry(
  host: Host,
  name: string,
  entry: unknown,
  at: Place,
): ConnectionConfig | undefined {
  const { reading, dialect, file } = host;
  if (!isFields(entry)) return reading.fail(at([]), 'must be a map with a "command" or a "url".');
  const { fields: written, paths } = normalize(entry);
  const place: Place = ([key, ...rest]) =>
    at(key === undefined ? [] : [...(paths.get(key) ?? [key]), ...rest]);
  const env = fieldsAt(written, 'env');
  const warn = (message: string) => reading.warn(place([]), message);
  const expand = hostExpander(host, warn, env)();
  const early = { reading, place, expand, folder: host.workspace, commas: false };
  if (!isEnabled(early, written)) return undefined;
  const { sandboxEnabled, ...unsandboxed } = written;
  if (decode(early, { sandboxEnabled: flag(expand) }, { sandboxEnabled }).sandboxEnabled) {
    return warn('is left out: it is meant to run in a sandbox, and rxmcp has none.');
  }

  const fromFile = envFileOf(early, written);
  const expander = hostExpander(host, warn, env, fromFile);
  const syntax = hostSyntax(host, { ...fromFile, ...env });
  const scope = {
    ...early,
    expand: expander(),
    syntax,
    limitsScope: isHostsFile(file) || dialect.placeholders !== 'braces',
  };
  const translated = dialect.translate
    ? dialect.translate(scope, unsandboxed, file.root)
    : unsandboxed;
  if (!translated) return undefined;
  const fields = defined(translated);
  const typeKey = TYPE_KEYS.find((key) => key in fields) ?? 'type';
  const types = keyword(scope.expand, TYPES, 'stdio, http, sse, ws');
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
    const warning = `is ignored: rxmcp has no such setting for a ${kind} server.`;
    if (REMOTE.includes(key)) reading.warn(place([key]), warning);
    else unknownKey(reading, place([key]), key, warning);
  }
  // What a dialect has added came from variables, and is not looked at again.
  const names = Object.keys({ ...fromFile, ...fieldsAt(fields, 'env') });
  refuseUnfilled(scope, isLocal ? splitCommand(written) : { ...written, env: {} }, names);
  if (isLocal) return localEntry(scope, splitCommand(fields), fromFile, expander);
  if (!urlKey) return reading.fail(place([]), 'has no "url". Add the address of the server.');
  return remote(scope, fields, name, urlKey, type);
}
