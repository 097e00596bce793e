import type { ClientCapabilities, Root } from '@modelcontextprotocol/client';
import { defer, isObservable, of, tap, type Observable } from 'rxjs';
import { DEFAULT_RECONNECT, type ReconnectPolicy } from '../connection/reconnectPolicy.js';
import type { Setup } from '../connection/setup.js';
import { McpClientError, messageOf } from '../model/errors.js';
import type { Fake } from '../model/fake.js';
import { Secrets } from '../model/secrets.js';
import type { Connector } from '../model/session.js';
import { defined } from '../data/values.js';
import { handlersIn, HandlerSet } from '../handlers/handlerSet.js';
import type { SessionSettings } from '../session/settings.js';
import { secretsIn } from '../transports/address.js';
import { storedOAuth } from '../oauth/storedOAuth.js';
import { check } from './checkOptions.js';
import * as codecs from './optionCodecs.js';
import type { ClientOptions, ConnectionConfig, ConnectionSpec } from './options.js';
import { toolSelection, type ToolSelection } from '../catalog/toolSelection.js';

const DEFAULTS = {
  requestTimeoutMs: 20_000,
  maxCallMs: 600_000,
  maxMessageBytes: 64 * 2 ** 20,
  reconnect: true,
  rootChangeNotification: true,
};

/** In virtual time, a schedule must be exact and must end. */
const FAKE_RECONNECT = { ...DEFAULT_RECONNECT, jitter: 0, maxAttempts: 5 };

/** A connection's setup, with what the client keeps beside it. */
export interface ClientSetup extends Setup, ToolSelection {
  /** The entry that it was made from. */
  readonly config: ConnectionConfig;
  /** The same, filled in and customized. */
  readonly spec: ConnectionSpec;
  readonly handlers: HandlerSet;
  readonly fake: Fake | undefined;
  /** Reads which sign-in of `oauth()` holds at this moment. Without `oauth()` it gives nothing, at once. */
  readonly signInId: () => Promise<string | undefined> | undefined;
}

function customize(
  name: string,
  spec: ConnectionSpec,
  { customizers = [] }: ClientOptions,
): ConnectionSpec {
  return customizers.reduce((before, customizer, index) => {
    let after;
    try {
      after = customizer(name, before);
    } catch (cause) {
      const message = `customizers.${index} threw for connection "${name}": ${messageOf(cause)}`;
      throw new McpClientError('config', message, { connection: name, cause });
    }
    check(codecs.connection, after, `customizers.${index}("${name}")`);
    return { ...after, handlers: after.handlers ?? [] };
  }, spec);
}

function policyOf({ reconnect, fake }: ConnectionSpec): ReconnectPolicy {
  const base = fake ? FAKE_RECONNECT : DEFAULT_RECONNECT;
  if (reconnect === false) return { ...base, maxAttempts: 0 };
  return typeof reconnect === 'object' ? { ...base, ...defined(reconnect) } : base;
}

function rootsOf({ roots }: ConnectionSpec): Observable<readonly Root[]> | undefined {
  if (!isObservable(roots)) return roots && of(roots);
  return roots.pipe(tap((list) => check(codecs.roots, list, 'roots')));
}

/** The client's extensions and the connection's. */
function bothCapabilities(
  ...given: ClientOptions['capabilities'][]
): ClientOptions['capabilities'] {
  const all = (key: 'extensions' | 'experimental') =>
    given.some((each) => each?.[key])
      ? Object.fromEntries(given.flatMap((each) => Object.entries(each?.[key] ?? {})))
      : undefined;
  return given.some(Boolean)
    ? defined({ extensions: all('extensions'), experimental: all('experimental') })
    : undefined;
}

/** Fills in a connection's config from the client's options, and runs the customizers over it. */
function specOf(name: string, config: ConnectionConfig, options: ClientOptions) {
  const { annotationScanner = true } = options;
  const inherited = Object.fromEntries(codecs.SHARED_KEYS.map((key) => [key, options[key]]));
  const capabilities = bothCapabilities(options.capabilities, config.capabilities);
  const handlers = handlersIn(
    [...(options.handlers ?? []), ...(config.handlers ?? [])],
    annotationScanner,
  ).filter((handler) => handler.serves(name));
  const given = defined({ ...inherited, ...defined(config), capabilities, handlers });
  const spec = { ...DEFAULTS, ...defined(customize(name, { ...DEFAULTS, ...given }, options)) };

  const rule = spec.allowAddress ? 'allowAddress' : spec.tls && 'tls';
  const own = spec.transport ? 'transport' : spec.url !== undefined && spec.fetch && 'fetch';
  if (!rule || !own) return spec;
  const message = `Connection "${name}" has a ${own} of its own, where ${rule} cannot be enforced. Keep one of them.`;
  throw new McpClientError('config', message, { connection: name });
}

/** Whether two entries sign one `key` in at one URL. */
function isSameSignIn(...specs: [ConnectionSpec, ConnectionSpec]): boolean {
  const [first, second] = specs.map(({ url, authProvider }) =>
    JSON.stringify([url && new URL(url), storedOAuth(authProvider)?.key]),
  );
  return first === second;
}

/** Loads the code that speaks the protocol when the first real server needs it. */
function lazyConnector(spec: ConnectionSpec, settings: SessionSettings): Observable<Connector> {
  let connector: Connector | undefined;
  const load = async () => {
    const { wireConnector } = await import('../session/wireConnector.js');
    const made = await wireConnector(spec, spec.protocol ?? 'auto', settings);
    return (connector ??= made);
  };
  return defer(() => (connector ? of(connector) : load()));
}

/** All that a connection needs of its config. Throws a `config` error if the two do not go together. */
export function toSetup(
  name: string,
  config: ConnectionConfig,
  options: ClientOptions,
  onClosing: (closing: Promise<unknown>) => void,
  allSetups: () => readonly ClientSetup[],
): ClientSetup {
  const { annotationScanner = true, openTelemetry = false, trace } = options;
  const spec = specOf(name, config, options);
  const { requestTimeoutMs, maxMessageBytes, rootChangeNotification } = spec;
  const handlers = new HandlerSet(name, handlersIn(spec.handlers, annotationScanner));
  const sampling = handlers.responder('sampling');
  const elicitation = handlers.responder('elicitation');
  const roots$ = rootsOf(spec);
  const fake = spec.fake as Fake | undefined;
  const secrets = new Secrets(secretsIn(spec), spec.secrets);
  const takesQuestions = (sampling ?? elicitation) !== undefined;
  const hasOwnUrl = () => allSetups().filter((each) => isSameSignIn(each.spec, spec)).length < 2;
  const settings = {
    name,
    secrets,
    maxMessageBytes,
    requestTimeoutMs,
    takesQuestions,
    hasOwnUrl,
    trace,
  };
  const oauth = storedOAuth(spec.authProvider);
  // A capability is advertised exactly when something answers it.
  const capabilities: ClientCapabilities = {
    ...(sampling && { sampling: {} }),
    ...(elicitation && { elicitation: { form: {}, url: {} } }),
    ...(roots$ && { roots: { listChanged: rootChangeNotification } }),
    ...spec.capabilities,
  };
  return {
    config,
    spec,
    fake,
    handlers,
    secrets,
    capabilities,
    connector$: fake ? of(fake) : lazyConnector(spec, { ...settings, openTelemetry, onClosing }),
    clientInfo: { name: options.name ?? 'rxmcp', version: options.version ?? '1.0.0', title: name },
    sharesTokens: (oauth ?? fake?.auth) !== undefined,
    signInId: () =>
      oauth?.signInId({ connection: name, serverUrl: new URL(spec.url ?? ''), hasOwnUrl }),
    validateOutput: spec.validateOutput ?? true,
    idleMs: spec.idleMs ?? Infinity,
    requestTimeoutMs,
    maxCallMs: spec.maxCallMs,
    reconnect: policyOf(spec),
    logLevel: spec.logLevel,
    roots$,
    rootChangeNotification,
    ...toolSelection(name, spec),
    startsProgram: spec.command !== undefined,
    sampling,
    elicitation,
  };
}
