import { parse as parseEnv } from 'dotenv';
import type { Check } from '../data/codecs.js';
import { LOG_LEVELS } from '../model/logLevels.js';
import { defined } from '../data/values.js';
import type { ConnectionSettings, RemoteConnection, StdioConnection } from '../index.js';
import { keyword, decode, duration, flag, list, refine, text } from './codecs.js';
import { textMap, unquoted, word, type Scope } from './codecs.js';
import { fieldsAt, type Fields } from './data.js';
import type { Expand } from './placeholders.js';
import { Mistake, pathFrom, withHome } from './reading.js';
import { SIGN_IN_KEYS, withSignIn, type SignInScope } from './signIn.js';
import { TOOL_LIST_KEYS, toolListsOf } from './toolLists.js';

/** What decoding one server needs to know about the file around it. */
export interface EntryScope extends SignInScope {
  /** The base of relative paths. */
  readonly folder: string;
  /** Whether one comma-separated value may stand for a list. */
  readonly commas: boolean;
}

const SETTINGS = [
  ...['disabled', 'enabled', ...TOOL_LIST_KEYS],
  ...['requestTimeout', 'requestTimeoutMs', 'maxCallMs', 'logLevel', 'protocol', 'timeout'],
];

/** The keys of a local server, in both families. */
export const LOCAL_KEYS = ['command', 'args', 'env', 'envFile', 'cwd', ...SETTINGS];

/** The keys of a remote server, in both families. */
export const REMOTE_KEYS = ['url', 'headers', ...SIGN_IN_KEYS, ...SETTINGS];

function keywordOf<A extends string>(expand: Expand, names: readonly A[]): Check<A> {
  return keyword(expand, Object.fromEntries(names.map((name) => [name, name])));
}

/** Whether an entry is in use. Nothing else is read from one that is not. */
export function isEnabled(scope: Scope, fields: Fields): boolean {
  const either = flag(scope.expand);
  const { disabled, enabled } = decode(scope, { disabled: either, enabled: either }, fields);
  return disabled !== true && enabled !== false;
}

function settings(scope: EntryScope, fields: Fields): ConnectionSettings {
  const { expand } = scope;
  const time = duration(expand);
  const props = {
    requestTimeout: time,
    requestTimeoutMs: time,
    maxCallMs: time,
    logLevel: keywordOf(expand, LOG_LEVELS),
    protocol: keywordOf(expand, ['auto', 'legacy', 'modern']),
  };
  const { requestTimeout, ...rest } = decode(scope, props, fields);
  if (fields.timeout != null) {
    scope.reading.warn(
      scope.place(['timeout']),
      'is ignored, because hosts disagree about its unit. Use requestTimeout, as in "60s".',
    );
  }
  return defined({
    ...rest,
    requestTimeoutMs: requestTimeout ?? rest.requestTimeoutMs,
    ...toolListsOf(scope, fields, scope.commas),
  });
}

/** The variables in an entry's `envFile`, taken as they are. */
export function envFileOf(
  scope: Scope & Pick<EntryScope, 'folder'>,
  fields: Fields,
): Record<string, string> | undefined {
  const envFile = refine(word(scope.expand), (path) => {
    const variables = parseEnv(scope.reading.readNamed(pathFrom(scope.folder, path)));
    if (!Object.values(variables).some((value) => /[\0\uFFFD]/.test(value))) return variables;
    throw new Mistake('names a file that is not UTF-8. Save it as UTF-8.');
  });
  return decode(scope, { envFile }, fields).envFile;
}

/** Decodes a server that runs as a child process. `expandEnv` gives one variable's own rules. */
export function localEntry(
  scope: EntryScope,
  fields: Fields,
  fromFile: Readonly<Record<string, string>> | undefined,
  expandEnv: (name: string) => Expand = () => scope.expand,
): StdioConnection | undefined {
  const { expand } = scope;
  // No shell stands between us and the server. A bare "~" may well be an argument of its own.
  const expandWord: Expand = (written) =>
    /^~[\\/]/.test(written) ? withHome(`~${expand(written.slice(1))}`) : expand(written);
  const props = {
    command: word(expandWord),
    args: list(expandWord, scope.commas),
    env: textMap((name) => text(expandEnv(name))),
    cwd: refine(text(expand), (path) => (path ? pathFrom(scope.folder, path) : undefined)),
  };
  const { command, args = [], env, cwd } = decode(scope, props, fields);
  const rest = settings(scope, fields);
  if (fields.command == null) {
    scope.reading.fail(scope.place([]), 'has no "command". Add the program to run.');
  }
  if (command === undefined) return undefined;
  return defined({ command, args, env: fromFile ? { ...fromFile, ...env } : env, cwd, ...rest });
}

/** A complete URL of a kind that the client can reach. */
export function toUrl(value: string): string {
  if (/^(https?|wss?):\/\//i.test(unquoted(value)) && URL.canParse(value)) return value;
  throw new Mistake('must be a complete URL that starts with http://, https://, ws:// or wss://.');
}

/** Decodes a remote server. `url` is what the family has made of its own keys for the address. */
export function remoteEntry(
  scope: EntryScope,
  fields: Fields,
  name: string,
  url: string | undefined,
  type: RemoteConnection['type'],
): RemoteConnection | undefined {
  const header = refine(text(scope.expand), (value) => {
    // Copying `Bearer …` from a web page may bring a no-break space along.
    const line = value.trim().replaceAll('\u00A0', ' ');
    if (/^[\t\x20-\x7e\x80-\xff]*$/.test(line)) return line;
    throw new Mistake('must be one line of Latin-1 text. Percent-encode other characters.');
  });
  const { headers } = decode(scope, { headers: textMap(() => header) }, fields);
  if (Object.keys(fieldsAt(fields, 'headers')).some((key) => !/^[\w!#$%&'*+.^`|~-]+$/.test(key))) {
    // A name that is not one is often the name and its secret run together.
    const fix = 'has a header whose name is not valid. Write each as "Name": "value".';
    scope.reading.fail(scope.place(['headers']), fix);
  }
  const rest = settings(scope, fields);
  if (url === undefined) return undefined;
  if (type && /^ws/i.test(url)) {
    return scope.reading.fail(
      scope.place([]),
      `is a WebSocket URL with the transport ${type}. Use an http:// or https:// URL.`,
    );
  }
  return withSignIn(scope, fields, name, defined({ url, type, headers, ...rest }));
}
