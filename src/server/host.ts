import { CLIENT_CAPABILITIES_META_KEY } from '@modelcontextprotocol/server';
import type { ClientCapabilities, Server, ServerContext } from '@modelcontextprotocol/server';
import type { ToolContext } from '../index.js';
import { Logs } from './logs.js';
import type { McpServerOptions } from './options.js';
import { Outbox } from './outbox.js';
import type { WaitingRoom } from './questions/waitingRoom.js';

/** Versions are dates, and so compare as text. */
export const FIRST_MODERN_VERSION = '2026-07-28';

/** What the command's transports do, and the SDK's do not. */
export interface Wire {
  /** Whether it follows the resources in a modern host's `subscriptions/listen`, which the SDK answers without the server. */
  readonly followsListens?: boolean;
  /** What stands for a large integer until the message is written. Left out, its digits are sent as text. */
  readonly bigInt?: (value: bigint) => string;
}

/** The host at the other end of one server. */
export class Host {
  readonly outbox: Outbox;
  readonly logs: Logs | undefined;

  constructor(
    readonly server: Server,
    readonly room: WaitingRoom,
    readonly wire: Wire,
    private readonly options: Pick<McpServerOptions, 'context' | 'logs$'>,
  ) {
    this.outbox = new Outbox(server);
    this.logs = options.logs$ && new Logs(server, this.outbox, options.logs$);
  }

  /** Whether it has made its handshake, before which nothing may be sent. */
  get isGreeted(): boolean {
    return this.server.getNegotiatedProtocolVersion() !== undefined;
  }

  get isModern(): boolean {
    return (this.server.getNegotiatedProtocolVersion() ?? '') >= FIRST_MODERN_VERSION;
  }

  /** What it can answer. That is not known of a legacy host on HTTP without sessions. */
  capabilities({ mcpReq: { envelope } }: ServerContext): ClientCapabilities | undefined {
    const declared = (envelope as Record<string, ClientCapabilities> | undefined)?.[
      CLIENT_CAPABILITIES_META_KEY
    ];
    return this.isModern ? (declared ?? {}) : this.server.getClientCapabilities();
  }

  /** The context for a request. A caller's `_meta` is in it only if the `context` option puts it there. */
  contextOf(
    request: ServerContext,
  ): ToolContext | undefined | PromiseLike<ToolContext | undefined> {
    const { req, authInfo } = request.http ?? {};
    return this.options.context?.({ ...request, headers: req?.headers ?? new Headers(), authInfo });
  }
}
