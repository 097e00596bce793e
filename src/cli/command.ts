import type { Observable } from 'rxjs';
import type { McpAsyncClient } from '../index.js';
import type { Terminal } from './terminal.js';

/** The work of a command. It emits its exit code, and is unsubscribed by Ctrl-C. */
export type Command = (client: McpAsyncClient, terminal: Terminal) => Observable<number>;
