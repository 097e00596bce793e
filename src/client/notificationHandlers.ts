import { Subscription, type Observable } from 'rxjs';
import { outsideCalls } from '../connection/asyncContext.js';
import type { Connection } from '../connection/connection.js';
import type { Features } from '../connection/features.js';
import type { McpEvent } from '../model/events.js';
import type { HandlerKind } from '../handlers/handler.js';
import type { HandlerSet } from '../handlers/handlerSet.js';

/** One setup's notification handlers at work. */
export interface NotificationHandlers {
  /** Takes one of the client's events about this connection. */
  hear(event: McpEvent): void;
  readonly life: Subscription;
}

/** Sets the handlers to work, until their `life` is unsubscribed. */
export function attachHandlers(
  handlers: HandlerSet,
  server: { readonly connection: Connection; readonly features: Features },
): NotificationHandlers {
  const { connection } = server;
  const life = new Subscription();
  const listener = <K extends Exclude<HandlerKind, 'sampling' | 'elicitation'>>(kind: K) => {
    const notify = handlers.notifier(kind, life, connection.warn);
    return (
      notify &&
      ((payload: Parameters<typeof notify>[0]) => {
        const tell = (info: Parameters<typeof notify>[1]) =>
          outsideCalls(() => notify(payload, info));
        if (connection.info) tell(connection.info);
        else life.add(connection.firstInfo$.subscribe(tell));
      })
    );
  };
  const follow = <T>(changes: () => Observable<T>, listen?: (list: T) => void) =>
    listen && life.add(changes().subscribe(listen));

  const [onLog, onProgress] = [listener('logging'), listener('progress')];
  follow(() => server.features.changes('tools'), listener('toolListChanged'));
  follow(() => server.features.changes('resources'), listener('resourceListChanged'));
  follow(() => server.features.changes('prompts'), listener('promptListChanged'));
  return {
    life,
    hear(event) {
      if (life.closed) return;
      if (event.type === 'log') onLog?.(event);
      else if (event.type === 'progress') onProgress?.(event);
    },
  };
}
