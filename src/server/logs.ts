import { LOG_LEVEL_META_KEY } from '@modelcontextprotocol/server';
import type { LoggingLevel, Server, ServerContext } from '@modelcontextprotocol/server';
import type { Observable, Subscription } from 'rxjs';
import type { LogEvent } from '../index.js';
import { LOG_LEVELS } from '../model/logLevels.js';
import type { Outbox } from './outbox.js';

/** A request in flight. */
interface Listener {
  readonly request: ServerContext;
  /** The connection that it is for, if that is known. */
  readonly connection: () => string | undefined;
  readonly level: LoggingLevel | undefined;
}

/** Passes log messages on to one host, at the level that it asked for. */
export class Logs {
  /** A legacy host sets one level, and hears everything until it does. A modern one names a level in each request. */
  #level: LoggingLevel | undefined;
  readonly #listeners = new Set<Listener>();
  #following: Subscription | undefined;

  constructor(
    private readonly server: Server,
    private readonly outbox: Outbox,
    private readonly logs$: Observable<LogEvent>,
  ) {
    server.setRequestHandler('logging/setLevel', ({ params }) => {
      this.#level = params.level;
      return {};
    });
  }

  /** Begins for a legacy host, which also hears messages between its requests. */
  startLegacy(): void {
    this.#level = 'debug';
    this.#follow();
  }

  stop(): void {
    this.#following?.unsubscribe();
    this.#following = undefined;
  }

  /** Lets a connection's messages go out with a request's reply, until the function that it gives is called. */
  during(request: ServerContext, connection: Listener['connection'] = () => undefined): () => void {
    const envelope = request.mcpReq.envelope as Record<string, LoggingLevel> | undefined;
    const listener = { request, connection, level: envelope?.[LOG_LEVEL_META_KEY] };
    if (listener.level) this.#follow();
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #follow(): void {
    this.#following ??= this.logs$.subscribe({
      next: (event) => this.#pass(event),
      error: (error: unknown) => this.server.onerror?.(error as Error),
    });
  }

  /** Sends a message once: with a request if one wants it, and otherwise on its own. */
  #pass({ connection, level, logger = connection, data }: LogEvent): void {
    const passes = (least = this.#level) =>
      least !== undefined && LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(least);
    const { request } =
      [...this.#listeners].find(
        (each) => passes(each.level) && (each.connection() ?? connection) === connection,
      ) ?? {};
    const isGreeted = this.server.getNegotiatedProtocolVersion() !== undefined;
    if (!request && !(passes() && isGreeted)) return;
    const size =
      logger.length + (typeof data === 'string' ? data : JSON.stringify(data ?? null)).length;
    this.outbox.offer(
      { method: 'notifications/message', params: { level, logger, data } },
      size,
      request,
    );
  }
}
