import type { ClientOptions, ConnectionMap } from '../index.js';

/** What a config file's placeholders and profiles stand for. */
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
}

/** Options of {@link parseConfig}. */
export interface ParseOptions extends ConfigOptions {
  /**
   * The syntax of the text.
   * @defaultValue told from its first line that is not a comment
   */
  readonly format?: 'json' | 'yaml' | 'properties';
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
