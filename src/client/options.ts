import type {
  AuthProvider,
  ClientCapabilities,
  FetchLike,
  LoggingLevel,
  OAuthClientProvider,
  Root,
  Transport,
} from '@modelcontextprotocol/client';
import type { Observable } from 'rxjs';
import type { ReconnectOptions } from '../connection/reconnectPolicy.js';
import type { StorageOptions } from '../model/storage.js';
import type { MetaConverter, PrefixGenerator, ToolFilter, ToolOperator } from '../model/tool.js';
import type { TracedMessage } from '../session/settings.js';
import type { AddressGuard, HeaderSource, TlsOptions } from '../transports/address.js';

/** Settings that the client gives to all connections, and that each may replace. */
export interface SharedSettings {
  /**
   * How long the handshake, and each request, may take. Progress restarts it.
   * @defaultValue 20 000
   */
  readonly requestTimeoutMs?: number;
  /**
   * The most that a call may take, whatever its progress.
   * @defaultValue 600 000
   */
  readonly maxCallMs?: number;
  /**
   * The largest message accepted from a server.
   * @defaultValue 64 MiB
   */
  readonly maxMessageBytes?: number;
  /**
   * Tunes reconnecting, or turns it off.
   * @defaultValue true
   */
  readonly reconnect?: boolean | ReconnectOptions;
  /** The folders that servers may work in. Without it, the capability is not advertised. */
  readonly roots?: readonly Root[] | Observable<readonly Root[]>;
  /**
   * Whether servers are told when the roots change.
   * @defaultValue true
   */
  readonly rootChangeNotification?: boolean;
  /**
   * Puts a connection to sleep after this long without a request, an open question or a watched
   * resource. Its tools stay listed, and the next request wakes it.
   * @defaultValue Infinity
   */
  readonly idleMs?: number;
  /** Added to what is advertised. A connection's are added to the client's. */
  readonly capabilities?: Pick<ClientCapabilities, 'extensions' | 'experimental'>;
  /**
   * What becomes of a result that breaks its tool's output schema: its call fails, or it passes with
   * a warning, or it is not checked.
   * @defaultValue true
   */
  readonly validateOutput?: boolean | 'warn';
  /** Asked for the resolved address of each request to a remote server, OAuth's included. Node only. */
  readonly allowAddress?: AddressGuard;
}

/** Settings of one connection, whatever its transport. */
export interface ConnectionSettings extends SharedSettings {
  /** The least severe log messages wanted. */
  readonly logLevel?: LoggingLevel;
  /**
   * The protocol era: `legacy` is 2025-11-25 and earlier, `modern` is 2026-07-28.
   * @defaultValue 'auto'
   */
  readonly protocol?: 'auto' | 'legacy' | 'modern';
  /** Discover only the tools with these names, as the server spells them. `*` stands for any characters, and `?` for one. */
  readonly includeTools?: readonly string[];
  /** Leaves out the tools with these names, in the server's spelling or the catalog's. It wins over `includeTools`. */
  readonly excludeTools?: readonly string[];
  /** Further values to mask in errors and events, such as a key in the URL's path or in `args`. */
  readonly secrets?: readonly string[];
  /** Handlers for this connection alone, added to the client's. */
  readonly handlers?: readonly object[];
}

/** A server that runs as a child process. Node only. */
export interface StdioConnection extends ConnectionSettings {
  /** The executable. No shell is involved. */
  readonly command: string;
  readonly args?: readonly string[];
  /** Added to the few variables that a child inherits, such as `PATH` and `HOME`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly cwd?: string;
}

/** A server behind Streamable HTTP, SSE or a WebSocket. */
export interface RemoteConnection extends ConnectionSettings {
  /** Complete, and used as written. A `ws:` or `wss:` URL is a WebSocket. */
  readonly url: string | URL;
  /** Left out: Streamable HTTP, then SSE. */
  readonly type?: 'http' | 'sse';
  readonly headers?: HeaderSource;
  /** The SDK's OAuth provider, or its simpler bearer token provider. Not for WebSockets. */
  readonly authProvider?: OAuthClientProvider | AuthProvider;
  /** Replaces the built-in HTTP client. */
  readonly fetch?: FetchLike;
  /** A private CA, and a client certificate. Node only. */
  readonly tls?: TlsOptions;
  /**
   * Whether the server's cookies are kept, as a load balancer needs. Each credential has its own. Node only.
   * @defaultValue true
   */
  readonly cookies?: boolean;
}

/** A server behind any SDK transport, 1.x or 2.x. */
export interface CustomConnection extends ConnectionSettings {
  /** Makes a new, unstarted transport for each attempt to connect. */
  readonly transport: () => Transport;
}

/** A server made by `fakeServer` of `rxmcp/testing`. */
export interface FakeConnection extends ConnectionSettings {
  /** The fake's private side. */
  readonly fake: object;
}

/** How to reach one server. */
export type ConnectionConfig =
  StdioConnection | RemoteConnection | CustomConnection | FakeConnection;

/** Servers by name, in the order in which their tools are listed. */
export type ConnectionMap = Readonly<Record<string, ConnectionConfig>>;

/** Connections over time. Only the entries that changed reconnect. */
export interface LiveConnections extends Observable<ConnectionMap> {
  /** Problems of the source, such as a broken config file. The client emits them as `warning` events. */
  readonly warnings$?: Observable<string>;
}

/** A connection as a {@link Customizer} sees it: its config, with the client's settings and handlers filled in. */
export interface ConnectionSpec
  extends
    Partial<StdioConnection>,
    Partial<RemoteConnection>,
    Partial<CustomConnection>,
    Partial<FakeConnection> {
  readonly handlers: readonly object[];
}

/** Changes a connection before it connects. */
export type Customizer = (connectionName: string, spec: ConnectionSpec) => ConnectionSpec;

/** The options of every client factory. */
export interface ClientOptions extends SharedSettings {
  readonly connections?: ConnectionMap | LiveConnections;
  /**
   * The facade that `createClient` gives. The named factories ignore it.
   * @defaultValue 'SYNC'
   */
  readonly type?: 'SYNC' | 'ASYNC';
  /**
   * With `false`, no connection is made and the catalog is empty.
   * @defaultValue true
   */
  readonly enabled?: boolean;
  /**
   * The client's name, as servers see it.
   * @defaultValue 'rxmcp'
   */
  readonly name?: string;
  /**
   * The client's version, as servers see it.
   * @defaultValue '1.0.0'
   */
  readonly version?: string;
  /**
   * With `false`, servers are connected on first use.
   * @defaultValue true
   */
  readonly initialized?: boolean;
  /**
   * How long the first catalog waits for slow servers.
   * @defaultValue 10 000
   */
  readonly startupWaitMs?: number;
  /** Keeps each server's tools in a storage, so that the first catalog needs no connection. */
  readonly catalogCache?: StorageOptions;
  /** Runs before naming, so an excluded tool takes no name. */
  readonly toolFilter?: ToolFilter;
  /** @defaultValue `defaultPrefixGenerator()` */
  readonly prefixGenerator?: PrefixGenerator;
  /**
   * Runs last of all converters, so no view gets around it.
   * @defaultValue `defaultConverter()`
   */
  readonly metaConverter?: MetaConverter;
  /** Applied in order, after naming. */
  readonly operators?: readonly ToolOperator[];
  /** What `onLogging` and its relatives make, and objects with `@Mcp…` methods. */
  readonly handlers?: readonly object[];
  /** Run in order for each connection. */
  readonly customizers?: readonly Customizer[];
  /**
   * With `false`, there is no `toolCallbackProvider`.
   * @defaultValue true
   */
  readonly toolCallbacks?: boolean;
  /**
   * With `false`, decorated methods are not registered.
   * @defaultValue true
   */
  readonly annotationScanner?: boolean;
  /**
   * With `true`, each request gets a span, and its trace context goes into `_meta`.
   * @defaultValue false
   */
  readonly openTelemetry?: boolean;
  /** Called with each JSON-RPC message to and from a server, with the connection's secrets masked. For debugging. */
  readonly trace?: (message: TracedMessage) => void;
  /** What reading these options from a file found. The client emits them as `warning` events. */
  readonly warnings?: readonly string[];
}

/** Settings for closing. */
export interface CloseOptions {
  /**
   * How long what is in flight may take to finish. Nothing new is accepted meanwhile.
   * @defaultValue 0
   */
  readonly drainMs?: number;
}
