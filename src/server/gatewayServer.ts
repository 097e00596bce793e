import { Server } from '@modelcontextprotocol/server';
import type {
  BaseContext,
  MessageExtraInfo,
  ServerCapabilities,
} from '@modelcontextprotocol/server';
import type { ServerContext, Transport } from '@modelcontextprotocol/server';
import type { Observable, Subscription } from 'rxjs';
import type { LogEvent } from '../index.js';
import { Host } from './host.js';
import { Logs } from './logs.js';
import type { Offer } from './offer.js';
import type { McpServerOptions } from './options.js';
import { serveContent } from './serveContent.js';
import { serveTools } from './serveTools.js';
import { Subscriptions } from './subscriptions.js';

/** What the command's transports do, and the SDK's do not. */
export interface Wire {
  /** Whether it follows the resources in a modern host's `subscriptions/listen`, which the SDK answers without the server. */
  readonly followsListens?: boolean;
}

/** The SDK's server, answering from an offer. */
export class GatewayServer extends Server {
  readonly subscriptions: Subscriptions;
  readonly #host: Host;
  readonly #wire: Wire;
  readonly #logs: Logs | undefined;
  readonly #logs$: Observable<LogEvent> | undefined;
  #logging?: Subscription;

  constructor(offer: Offer, options: Omit<McpServerOptions, 'content'>, wire: Wire = {}) {
    const { instructions, logs$, context, name = 'rxmcp', version = '1.0.0', ...info } = options;
    const listed = { listChanged: true };
    const capabilities: ServerCapabilities = {
      tools: listed,
      ...(offer.content && { resources: listed, prompts: listed, completions: {} }),
      ...(logs$ && { logging: {} }),
    };
    super({ ...info, name, version }, { capabilities, instructions });
    const host = (this.#host = new Host(this, context));
    this.#wire = wire;
    this.#logs$ = logs$;
    this.#logs = logs$ && new Logs(host);
    this.subscriptions = new Subscriptions(host, offer);
    serveTools(host, offer, this.#logs);
    if (offer.content) serveContent(host, offer.content, this.subscriptions, this.#logs);
  }

  /** Resources can be subscribed to only where the request gets as far as the servers. */
  override getCapabilities(): ServerCapabilities {
    const capabilities = super.getCapabilities();
    const { isGreeted, isModern } = this.#host;
    const subscribe = this.#wire.followsListens ?? (isGreeted && !isModern);
    if (!capabilities.resources || !subscribe) return capabilities;
    return { ...capabilities, resources: { ...capabilities.resources, subscribe } };
  }

  override async connect(transport: Transport): Promise<void> {
    await super.connect(transport);
    if (this.transport !== transport) return;
    const error = (cause: unknown) => this.onerror?.(cause as Error);
    this.subscriptions.add('tools').catch(error);
    this.#logging = this.#logs$?.subscribe({ next: (event) => this.#logs?.pass(event), error });
  }

  protected override buildContext(base: BaseContext, extra?: MessageExtraInfo): ServerContext {
    const request = super.buildContext(base, extra);
    this.#host.outbox.noteRequest(request);
    return request;
  }

  protected override _onclose(): void {
    this.subscriptions.clear();
    this.#logging?.unsubscribe();
    super._onclose();
  }
}
