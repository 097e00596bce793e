import { CLIENT_CAPABILITIES_META_KEY } from '@modelcontextprotocol/server';
import type { ClientCapabilities, Server, ServerContext } from '@modelcontextprotocol/server';
import type { ToolContext } from '../index.js';
import type { McpServerOptions } from './options.js';
import { Outbox } from './outbox.js';

const FIRST_MODERN_VERSION = '2026-07-28';

/** The host at the other end of one server. */
export class Host {
  readonly outbox: Outbox;

  constructor(
    readonly server: Server,
    private readonly context: McpServerOptions['context'],
  ) {
    this.outbox = new Outbox(server);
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
  async contextOf(request: ServerContext): Promise<ToolContext | undefined> {
    const { req, authInfo } = request.http ?? {};
    return this.context?.({ ...request, headers: req?.headers ?? new Headers(), authInfo });
  }
}
