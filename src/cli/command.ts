import type { Observable } from 'rxjs';
import type { Listed } from '../config/reading.js';
import type { ClientOptions, McpAsyncClient } from '../index.js';
import type { Servers } from './servers.js';
import type { Terminal } from './terminal.js';

/** The work of a command. It emits its exit code, and is unsubscribed by Ctrl-C. */
export type Command = (
  client: McpAsyncClient,
  terminal: Terminal,
  listed: readonly Listed[],
) => Observable<number>;

/** A command, and what it needs of its client. */
export interface Plan {
  readonly command: Command;
  /** Options that replace the usual ones. */
  readonly options?: (servers: Servers) => ClientOptions;
}
