import * as t from 'io-ts';
import { isObservable } from 'rxjs';
import { describeErrors } from '../core/decoding.js';
import { McpClientError } from '../core/errors.js';
import { LOG_LEVELS } from '../core/logLevels.js';
import { isRecord } from '../core/values.js';
import { isHeaderName, isHeaderValue } from '../transports/http/headers.js';
import { choice, leaf, listOf, mapOf, numberThat, oneOf, ruled, shape } from './codecs.js';

const MAX_SHOWN = 20;

const text = leaf('text', (value) => typeof value === 'string' && !value.includes('\0'));
const word = leaf('text that is not empty', (value) => text.is(value) && value !== '');
const flag = leaf('true or false', (value) => typeof value === 'boolean');
const func = leaf('a function', (value) => typeof value === 'function');
const duration = numberThat('a number of milliseconds above 0', (ms) => ms > 0);
const wait = numberThat('a number of milliseconds, 0 or more', (ms) => ms >= 0);
const finiteWait = numberThat(
  'a finite number of milliseconds, 0 or more',
  (ms) => ms >= 0 && ms < 2 ** 31,
);
const logLevel = oneOf(...LOG_LEVELS);

/** An Observable passes as it is; what it emits is checked as it comes. */
const orObservable = (codec: t.Mixed) =>
  choice(codec.name, (value) => (isObservable(value) ? t.unknown : codec));

const fileUri = leaf(
  'a file:// URI',
  (uri) => typeof uri === 'string' && uri.startsWith('file://'),
);
const roots = listOf(
  t.intersection(
    [t.type({ uri: fileUri }, '{ uri, name? }'), t.partial({ name: text }, '{ uri, name? }')],
    '{ uri, name? }',
  ),
);

const reconnect = shape({
  initialDelayMs: finiteWait,
  maxDelayMs: finiteWait,
  maxAttempts: numberThat('a number, 0 or more', (count) => count >= 0),
  jitter: numberThat('a number from 0 to 1', (share) => share >= 0 && share <= 1),
  livenessMs: duration,
});

const handlers = listOf(
  leaf('what onLogging or a relative gives, or an object with @Mcp… methods', isRecord),
);

const shared = {
  requestTimeoutMs: duration,
  maxCallMs: duration,
  maxMessageBytes: numberThat(
    'a number of bytes from 1 to 500 MiB',
    (bytes) => bytes >= 1 && bytes <= 500 * 2 ** 20,
  ),
  reconnect: choice('true, false or an object', (value) =>
    isRecord(value) ? reconnect : flag.is(value) ? flag : undefined,
  ),
  roots: orObservable(roots),
  rootChangeNotification: flag,
  handlers,
};

const protocolOf = (url: unknown) =>
  URL.canParse(String(url)) ? new URL(String(url)).protocol : '';

const headerMap = ruled(
  mapOf(leaf('one line of Latin-1 text', (value) => value === undefined || isHeaderValue(value))),
  (map) => (Object.keys(map).every(isHeaderName) ? [] : [['', 'a key is not a valid header name']]),
);

const settings = {
  ...shared,
  logLevel,
  protocol: oneOf('auto', 'legacy', 'modern'),
  includeTools: listOf(text),
  excludeTools: listOf(text),
};

const address = {
  command: word,
  args: listOf(text),
  env: mapOf(leaf('text', (value) => value === undefined || text.is(value))),
  cwd: word,
  url: leaf('a complete http, https, ws or wss URL', (url) =>
    /^(?:http|ws)s?:$/.test(protocolOf(url)),
  ),
  type: oneOf('http', 'sse', 'stdio'),
  headers: choice('a map or a function', (value) =>
    typeof value === 'function' ? func : headerMap,
  ),
  authProvider: leaf(
    'an auth provider of the SDK, with tokens() or token()',
    (value) => isRecord(value) && func.is(value.tokens ?? value.token),
  ),
  fetch: func,
  transport: leaf('a function that makes a transport', func.is),
};

function clashes(config: Record<string, unknown>): [string, string][] {
  const ways = ['command', 'url', 'transport'].filter((key) => config[key] !== undefined);
  if (ways.length !== 1) return [['', 'expected exactly one of command, url and transport']];
  const { url, type, headers, authProvider } = config;
  const isSocket = protocolOf(url).startsWith('ws');
  const fits = type === 'stdio' ? ways[0] === 'command' : url !== undefined && !isSocket;
  if (type !== undefined && !fits)
    return [['type', `does not go with this ${ways[0]}; leave it out`]];
  if (authProvider && isSocket)
    return [['authProvider', 'does not work on a WebSocket; use headers']];
  const authorizes =
    isRecord(headers) &&
    Object.keys(headers).some((name) => /^authorization$/i.test(name) && headers[name]);
  return authProvider && authorizes
    ? [['headers', 'expected an Authorization header or authProvider, not both']]
    : [];
}

const realConnection = ruled(shape({ ...address, ...settings }), clashes);
// A fake also carries its records and controls.
const connection = choice('an object', (value) =>
  isRecord(value) && value.fake ? t.partial(settings) : realConnection,
);
const connections = mapOf(connection);

const options = shape({
  ...shared,
  connections: orObservable(connections),
  type: oneOf('SYNC', 'ASYNC'),
  enabled: flag,
  name: word,
  version: word,
  initialized: flag,
  startupWaitMs: wait,
  toolFilter: func,
  prefixGenerator: func,
  metaConverter: func,
  operators: listOf(func),
  customizers: listOf(func),
  toolCallbacks: flag,
  annotationScanner: flag,
  openTelemetry: flag,
  warnings: listOf(t.string),
});

const CODECS = { options, connections, connection, roots, logLevel, operators: listOf(func) };

/** Throws one `config` error that names each wrong path and what was expected there, and quotes no value. */
export function check(kind: keyof typeof CODECS, value: unknown, path: string = kind): void {
  const decoded = CODECS[kind].decode(value);
  if (decoded._tag === 'Right') return;
  const problems = describeErrors(decoded.left, path);
  const more = problems.length > MAX_SHOWN ? [`and ${problems.length - MAX_SHOWN} more`] : [];
  throw new McpClientError(
    'config',
    ['Invalid options:', ...problems.slice(0, MAX_SHOWN), ...more].join('\n  '),
  );
}
