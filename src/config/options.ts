import type { ClientOptions, ConnectionMap, RemoteConnection } from '../index.js';

/** What an entry's `oauth` or `auth` keys say, under the names that `oauth()` of `rxmcp/oauth` takes. */
export interface OAuthSettings {
  readonly clientId?: string;
  readonly clientSecret?: string;
  /** The scopes, separated by blanks. */
  readonly scope?: string;
  readonly redirectUrl?: string;
  /** The most that a sign-in may ask for. */
  readonly maxScope?: string;
  readonly expectedIssuer?: string;
  readonly resource?: string | false;
  readonly authorizationParams?: Readonly<Record<string, string>>;
  readonly tokenEndpointAuthMethod?: 'client_secret_basic' | 'client_secret_post' | 'none';
}

/** How a config file is read. */
export interface ConfigOptions {
  /**
   * The variables for placeholders and for Spring's overrides.
   * @defaultValue `process.env`
   */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** The values of VS Code's `${input:id}` placeholders, by id. */
  readonly inputs?: Readonly<Record<string, string>>;
  /** The active Spring profiles. They replace `spring.profiles.active`. */
  readonly profiles?: readonly string[];
  /**
   * The value of `${workspaceFolder}`, and the base of a server map's relative paths.
   * @defaultValue the project that the file belongs to
   */
  readonly workspaceFolder?: string;
  /**
   * Leaves out a server whose entry has a mistake, with a warning, and keeps the others.
   * @defaultValue false
   */
  readonly skipInvalid?: boolean;
  /**
   * Says that your client asks before each call, with `requireApproval`. The tools that a host's
   * settings mark as "ask" are then kept; otherwise they are left out, with a warning.
   * @defaultValue false
   */
  readonly hasApproval?: boolean;
  /**
   * Makes the `authProvider` of each HTTP or SSE server, from what its entry says about OAuth. It is
   * not asked for one that has an `Authorization` header or `"oauth": false`.
   *
   * @example
   * ```ts
   * authProvider: (settings) => oauth({ storage, key, redirectUrl, ...settings })
   * ```
   */
  readonly authProvider?: (
    settings: OAuthSettings,
    connectionName: string,
  ) => RemoteConnection['authProvider'];
}

/** Options of {@link parseConfig}. */
export interface ParseOptions extends ConfigOptions {
  /**
   * The syntax of the text.
   * @defaultValue told from the text
   */
  readonly format?: 'json' | 'yaml' | 'toml' | 'properties';
}

/** Options of {@link watchConfig}. */
export interface WatchOptions extends ConfigOptions {
  /**
   * How often the files are checked. A change is read once they have been still for two checks.
   * @defaultValue 200
   */
  readonly intervalMs?: number;
}

/** Options that every client factory takes as they are. */
export interface LoadedConfig extends ClientOptions {
  readonly connections: ConnectionMap;
  /** What was ignored or repaired. The client emits these as `warning` events. */
  readonly warnings: readonly string[];
}

/** What a file says, without its warnings. */
export type Settings = Omit<LoadedConfig, 'warnings'>;
