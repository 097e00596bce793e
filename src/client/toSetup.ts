import { loadSdk } from '#sdk';
import type { Root } from '@modelcontextprotocol/client';
import { defer, isObservable, map, of, tap, type Observable } from 'rxjs';
import { DEFAULT_RECONNECT, type ReconnectPolicy } from '../connection/backoff.js';
import type { Setup } from '../connection/setup.js';
import { McpClientError, messageOf } from '../core/errors.js';
import type { Fake } from '../core/fake.js';
import type { Connector } from '../core/session.js';
import { handlersIn, HandlerSet } from '../handlers/handlerSet.js';
import { check } from './checkOptions.js';
import type { ClientOptions, ConnectionConfig, ConnectionSpec } from './options.js';
import { toolSelection } from './toolSelection.js';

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
export interface ClientSetup extends Setup {
  /** The entry that it was made from. */
  readonly config: ConnectionConfig;
  readonly handlers: HandlerSet;
  readonly fake: Fake | undefined;
}

/** So that a key set to `undefined` hides no default. */
function defined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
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
    check('connection', after, `customizers.${index}("${name}")`);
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
  return roots.pipe(tap((list) => check('roots', list)));
}

/** Fills in a connection's config from the client's options, and runs the customizers over it. */
export function toSetup(
  name: string,
  config: ConnectionConfig,
  options: ClientOptions,
  onClosing: (closing: Promise<unknown>) => void,
): ClientSetup {
  const { annotationScanner = true, openTelemetry = false } = options;
  const { requestTimeoutMs, maxCallMs, maxMessageBytes, reconnect, roots, rootChangeNotification } =
    options;
  const inherited = defined({
    requestTimeoutMs,
    maxCallMs,
    maxMessageBytes,
    reconnect,
    roots,
    rootChangeNotification,
  });
  const handlers = handlersIn(
    [...(options.handlers ?? []), ...(config.handlers ?? [])],
    annotationScanner,
  ).filter((handler) => handler.serves(name));
  const spec = {
    ...DEFAULTS,
    ...defined(
      customize(name, { ...DEFAULTS, ...inherited, ...defined(config), handlers }, options),
    ),
  };

  const handlerSet = new HandlerSet(name, handlersIn(spec.handlers, annotationScanner));
  const fake = spec.fake as Fake | undefined;
  const settings = {
    maxMessageBytes: spec.maxMessageBytes,
    requestTimeoutMs: spec.requestTimeoutMs,
    openTelemetry,
    onClosing,
  };
  let connector: Connector | undefined;
  return {
    config,
    fake,
    handlers: handlerSet,
    connector$: fake
      ? of(fake)
      : defer(loadSdk).pipe(
          map(
            ({ sdkConnector }) =>
              (connector ??= sdkConnector(name, spec, spec.protocol ?? 'auto', settings)),
          ),
        ),
    clientInfo: { name: options.name ?? 'rxmcp', version: options.version ?? '1.0.0', title: name },
    requestTimeoutMs: spec.requestTimeoutMs,
    maxCallMs: spec.maxCallMs,
    reconnect: policyOf(spec),
    logLevel: spec.logLevel,
    roots$: rootsOf(spec),
    rootChangeNotification: spec.rootChangeNotification,
    select: toolSelection(spec),
    sampling: handlerSet.responder('sampling'),
    elicitation: handlerSet.responder('elicitation'),
  };
}
