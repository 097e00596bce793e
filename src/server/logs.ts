import { LOG_LEVEL_META_KEY } from '@modelcontextprotocol/server';
import type { LoggingLevel, ServerContext } from '@modelcontextprotocol/server';
import type { LogEvent } from '../index.js';
import { LOG_LEVELS } from '../model/logLevels.js';
import type { Host } from './host.js';

/** A request in flight, and the connection that it is for, if that is known. */
interface Listener {
  readonly request: ServerContext;
  readonly connection: string | undefined;
  readonly level: LoggingLevel | undefined;
}

/** Passes log messages on to one host, at the level that it asked for. */
export class Logs {
  /** A legacy host sets one level, and hears everything until it does. A modern one names a level in each request. */
  #level: LoggingLevel = 'debug';
  readonly #listeners = new Set<Listener>();

  constructor(private readonly host: Host) {
    host.server.setRequestHandler('logging/setLevel', ({ params }) => {
      this.#level = params.level;
      return {};
    });
  }

  /** Lets a connection's messages go out with a request's reply, until the function that it gives is called. */
  during(request: ServerContext, connection?: string): () => void {
    const envelope = request.mcpReq.envelope as Record<string, LoggingLevel> | undefined;
    const listener = { request, connection, level: envelope?.[LOG_LEVEL_META_KEY] };
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Sends a message once: with a request if one wants it, and otherwise on its own. */
  pass({ connection, level, logger = connection, data }: LogEvent): void {
    const { isModern, isGreeted, outbox } = this.host;
    const passes = (least?: LoggingLevel) =>
      least !== undefined && LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(least);
    if (!isModern && !passes(this.#level)) return;
    const { request } =
      [...this.#listeners].find(
        (each) =>
          (each.connection ?? connection) === connection && (!isModern || passes(each.level)),
      ) ?? {};
    if (!request && (isModern || !isGreeted)) return;
    const size =
      logger.length + (typeof data === 'string' ? data : JSON.stringify(data ?? null)).length;
    outbox.offer(
      { method: 'notifications/message', params: { level, logger, data } },
      size,
      request,
    );
  }
}
