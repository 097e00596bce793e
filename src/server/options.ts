import type { AuthInfo, Implementation, ServerContext } from '@modelcontextprotocol/server';
import type { Observable } from 'rxjs';
import type { McpContent, SyncContent } from '../content/index.js';
import type { LogEvent, ToolContext } from '../index.js';

/** A host's request: the SDK's context for it, with the parts that say who calls at hand. */
export interface HostRequest extends ServerContext {
  /** The HTTP request's headers. On stdio there are none. */
  readonly headers: Headers;
  /** What the code in front of the SDK's handler has verified. */
  readonly authInfo?: AuthInfo;
}

/** What the server says of itself (left out, it is `rxmcp` 1.0.0), and what it serves besides tools. */
export interface McpServerOptions extends Partial<Implementation> {
  /** Advice for the model, which a host may add to its prompt. */
  readonly instructions?: string;
  /** The resources and prompts to serve, from `createContent`. */
  readonly content?: McpContent | SyncContent;
  /** The log messages to pass on, such as a client's `logs$`. Every host hears all of them. */
  readonly logs$?: Observable<LogEvent>;
  /** Gives the context of each call, read, prompt and completion. */
  readonly context?: (
    request: HostRequest,
  ) => ToolContext | undefined | PromiseLike<ToolContext | undefined>;
}
