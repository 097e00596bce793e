import { PerRequestHTTPServerTransport, Server } from '@modelcontextprotocol/server';
import type { BaseContext, JSONRPCResponse, MessageExtraInfo } from '@modelcontextprotocol/server';
import type { ServerCapabilities, ServerContext, Transport } from '@modelcontextprotocol/server';
import { Host, type Wire } from './host.js';
import type { Offer } from './offer.js';
import type { McpServerOptions } from './options.js';
import { serveContent } from './serveContent.js';
import { serveTools } from './serveTools.js';
import { Subscriptions } from './subscriptions.js';

/** The SDK's server, answering from an offer. */
export class GatewayServer extends Server {
  readonly subscriptions: Subscriptions;
  readonly #host: Host;

  constructor(offer: Offer, options: Omit<McpServerOptions, 'content'>, wire: Wire = {}) {
    const { instructions, logs$, context, name = 'rxmcp', version = '1.0.0', ...info } = options;
    const listed = { listChanged: true };
    const capabilities: ServerCapabilities = {
      tools: listed,
      ...(offer.content && { resources: listed, prompts: listed, completions: {} }),
      ...(logs$ && { logging: {} }),
    };
    super({ ...info, name, version }, { capabilities, instructions });
    const host = (this.#host = new Host(this, offer.room, wire, { context, logs$ }));
    this.subscriptions = new Subscriptions(host, offer);
    serveTools(host, offer);
    if (offer.content) serveContent(host, offer.content, this.subscriptions);
  }

  /** Resources can be subscribed to only where the request gets as far as the servers. */
  override getCapabilities(): ServerCapabilities {
    const capabilities = super.getCapabilities();
    const { isGreeted, isModern, wire } = this.#host;
    const subscribe = wire.followsListens ?? (isGreeted && !isModern);
    if (!capabilities.resources || !subscribe) return capabilities;
    return { ...capabilities, resources: { ...capabilities.resources, subscribe } };
  }

  override async connect(transport: Transport): Promise<void> {
    await super.connect(transport);
    // A server for one request can tell of nothing but that.
    if (this.transport !== transport || transport instanceof PerRequestHTTPServerTransport) return;
    this.subscriptions.add('tools').catch((error: unknown) => this.onerror?.(error as Error));
    if (!this.#host.isModern) this.#host.logs?.startLegacy();
  }

  protected override buildContext(base: BaseContext, extra?: MessageExtraInfo): ServerContext {
    const request = super.buildContext(base, extra);
    this.#host.outbox.noteRequest(request);
    return request;
  }

  protected override _onresponse(response: JSONRPCResponse): void {
    const take = this.#host.room.replies.get(response.id);
    if (take) take(response);
    else super._onresponse(response);
  }

  protected override _onclose(): void {
    this.subscriptions.clear();
    this.#host.logs?.stop();
    this.#host.room.clear(this.#host);
    super._onclose();
  }
}
