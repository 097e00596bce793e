import type { Root } from '@modelcontextprotocol/client';
import * as t from 'io-ts';
import { isObservable, type Observable } from 'rxjs';
import type { ReconnectOptions } from '../connection/reconnectPolicy.js';
import { choice, leaf, listOf, mapOf, numberThat, oneOf, ruled, shape } from '../data/codecs.js';
import type { Check, ChecksOf, Problem } from '../data/codecs.js';
import { LOG_LEVELS } from '../model/logLevels.js';
import { isStorage, type StorageOptions } from '../model/storage.js';
import type { ToolOperator } from '../model/tool.js';
import { isRecord } from '../data/values.js';
import type { HeaderSource, TlsOptions } from '../transports/address.js';
import { isHeaderName, isHeaderValue } from '../transports/http/headerSyntax.js';
import type { ClientOptions, CloseOptions, ConnectionMap, ConnectionSettings } from './options.js';
import type {
  ConnectionConfig,
  ConnectionSpec,
  LiveConnections,
  SharedSettings,
} from './options.js';
import { MAX_TIMER_MS } from '../rx/time.js';

// Each option's check. `ChecksOf` makes the compiler hold them to the types of options.ts.

const isText = (value: unknown) => typeof value === 'string' && !value.includes('\0');
const isFunction = (value: unknown) => typeof value === 'function';

const text = leaf<string>('text', isText);
const word = leaf<string>('text that is not empty', (value) => isText(value) && value !== '');
const flag = leaf<boolean>('true or false', (value) => typeof value === 'boolean');
const anyFunction = leaf<unknown>('a function', isFunction);
/** Nothing more can be known of a function at run time. */
export const func = <F extends (...args: never[]) => unknown>() => anyFunction as Check<F>;
const duration = numberThat('a number of milliseconds above 0', (ms) => ms > 0);
export const wait = numberThat('a number of milliseconds, 0 or more', (ms) => ms >= 0);
const finiteWait = numberThat(
  'a finite number of milliseconds, 0 or more',
  (ms) => ms >= 0 && ms <= MAX_TIMER_MS,
);

/** An Observable passes as it is; what it emits is checked as it comes. */
const orObservable = <A, O extends Observable<A>>(codec: Check<A>) =>
  choice<A | O>(codec.name, (value) => (isObservable(value) ? leaf<O>('', isObservable) : codec));

export const logLevel = oneOf(...LOG_LEVELS);

const fileUri = leaf<string>(
  'a file:// URI',
  (uri) => t.string.is(uri) && uri.startsWith('file://'),
);
const ROOT = '{ uri, name? }';
const root = t.intersection(
  [t.type({ uri: fileUri }, ROOT), t.partial({ name: text }, ROOT)],
  ROOT,
);
export const roots = listOf(root as unknown as Check<Root>);

const reconnect = shape<ReconnectOptions>({
  initialDelayMs: finiteWait,
  maxDelayMs: finiteWait,
  maxAttempts: numberThat('a number, 0 or more', (count) => count >= 0),
  jitter: numberThat('a number from 0 to 1', (share) => share >= 0 && share <= 1),
  livenessMs: duration,
});

const handlers = listOf(
  leaf<object>('what onLogging or a relative gives, or an object with @Mcp… methods', isRecord),
);

type Capabilities = NonNullable<SharedSettings['capabilities']>;
const settingsByName = leaf<NonNullable<Capabilities['extensions']>>(
  'an object of objects',
  (value) => isRecord(value) && Object.values(value).every(isRecord),
);

const shared: ChecksOf<SharedSettings> = {
  requestTimeoutMs: duration,
  maxCallMs: duration,
  maxMessageBytes: numberThat(
    'a number of bytes from 1 to 500 MiB',
    (bytes) => bytes >= 1 && bytes <= 500 * 2 ** 20,
  ),
  reconnect: choice<boolean | ReconnectOptions>('true, false or an object', (value) =>
    isRecord(value) ? reconnect : flag.is(value) && flag,
  ),
  roots: orObservable<readonly Root[], Observable<readonly Root[]>>(roots),
  rootChangeNotification: flag,
  idleMs: duration,
  capabilities: shape<Capabilities>({ extensions: settingsByName, experimental: settingsByName }),
  validateOutput: oneOf<boolean | 'warn'>(true, false, 'warn'),
  allowAddress: func(),
};

/** The settings that a connection takes from the client. */
export const SHARED_KEYS = Object.keys(shared) as (keyof SharedSettings)[];

const settings: ChecksOf<ConnectionSettings> = {
  ...shared,
  handlers,
  logLevel,
  protocol: oneOf('auto', 'legacy', 'modern'),
  includeTools: listOf(text),
  excludeTools: listOf(text),
  secrets: listOf(text),
};

const protocolOf = (url: unknown) =>
  URL.canParse(String(url)) ? new URL(String(url)).protocol : '';

const headerMap = ruled(
  mapOf(
    leaf<string>(
      'one line of Latin-1 text',
      (value) => value === undefined || isHeaderValue(value),
    ),
  ),
  (map) => (Object.keys(map).every(isHeaderName) ? [] : [['', 'a key is not a valid header name']]),
);

const isPem = (value: unknown) =>
  ArrayBuffer.isView(value) || (typeof value === 'string' && value.includes('-----BEGIN'));
const PEM = "PEM text or bytes, such as a file's contents, not its path";
const pem = leaf<string | Uint8Array>(PEM, isPem);
const tls = ruled(
  shape<TlsOptions>({
    ca: leaf(PEM, (value) => [value].flat().every(isPem)),
    cert: pem,
    key: pem,
  }),
  ({ cert, key }) => (!cert === !key ? [] : [['', 'expected both cert and key, or neither']]),
);

/** Hosts' files say `type: 'stdio'`, so it is accepted though the type leaves it out. */
type RealSpec = Omit<ConnectionSpec, 'fake' | 'type'> & { readonly type?: string };

function clashes(config: Record<string, unknown>): Problem[] {
  const ways = ['command', 'url', 'transport'].filter((key) => config[key] !== undefined);
  if (ways.length !== 1) return [['', 'expected exactly one of command, url and transport']];
  const { url, type, headers, authProvider } = config;
  const isSocket = protocolOf(url).startsWith('ws');
  const fits = type === 'stdio' ? ways[0] === 'command' : url !== undefined && !isSocket;
  if (type !== undefined && !fits)
    return [['type', `does not go with this ${ways[0]}; leave it out`]];
  if (config.tls !== undefined && url === undefined) return [['tls', 'needs a url']];
  if (authProvider && isSocket)
    return [['authProvider', 'does not work on a WebSocket; use headers']];
  const authorizes =
    isRecord(headers) &&
    Object.keys(headers).some((name) => /^authorization$/i.test(name) && headers[name]);
  return authProvider && authorizes
    ? [['headers', 'expected an Authorization header or authProvider, not both']]
    : [];
}

const realConnection = ruled(
  shape<RealSpec>({
    command: word,
    args: listOf(text),
    env: mapOf(leaf<string | undefined>('text', (value) => value === undefined || isText(value))),
    cwd: word,
    url: leaf('a complete http, https, ws or wss URL', (url) =>
      /^(?:http|ws)s?:$/.test(protocolOf(url)),
    ),
    type: oneOf<string>('http', 'sse', 'stdio'),
    headers: choice<HeaderSource>('a map or a function', (value) =>
      isFunction(value) ? func<Extract<HeaderSource, (context: never) => unknown>>() : headerMap,
    ),
    authProvider: leaf(
      'what oauth() gives, or an auth provider of the SDK, with tokens() or token()',
      (value) => isRecord(value) && isFunction(value.tokens ?? value.token),
    ),
    fetch: func(),
    tls,
    cookies: flag,
    transport: leaf('a function that makes a transport', isFunction),
    ...settings,
  }),
  clashes,
);

// A fake also carries its records and controls. `clashes` has made sure of what the cast says.
const fakeConnection = t.partial(settings);
export const connection = choice<object>('an object', (value) =>
  isRecord(value) && value.fake ? fakeConnection : realConnection,
) as unknown as Check<ConnectionConfig>;

export const connections = mapOf(connection);
export const operators = listOf(func<ToolOperator>());

const storageOptions = ruled(
  shape<StorageOptions>({
    storage: leaf('an object with get, set and delete, such as a Map', isStorage),
    key: leaf('text that says whose data it is', (key) => typeof key === 'string' && key !== ''),
  }),
  (given) =>
    ['storage', 'key'].flatMap((key) => (given[key] === undefined ? [[key, 'is required']] : [])),
) as Check<StorageOptions>;

export const options = shape<ClientOptions>({
  ...shared,
  handlers,
  connections: orObservable<ConnectionMap, LiveConnections>(connections),
  type: oneOf('SYNC', 'ASYNC'),
  enabled: flag,
  name: word,
  version: word,
  initialized: flag,
  startupWaitMs: wait,
  catalogCache: storageOptions,
  toolFilter: func(),
  prefixGenerator: func(),
  metaConverter: func(),
  operators,
  customizers: listOf(func()),
  toolCallbacks: flag,
  annotationScanner: flag,
  openTelemetry: flag,
  trace: func(),
  warnings: listOf(leaf<string>('text', t.string.is)),
});

export const closeOptions = shape<CloseOptions>({ drainMs: wait });
