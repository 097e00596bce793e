import { Subscription, type Observable } from 'rxjs';
import { outsideCalls } from '../connection/asyncContext.js';
import type { Connection } from '../connection/connection.js';
import type { McpEvent } from '../model/events.js';
import type { HandlerKind } from '../handlers/handler.js';
import type { Lists } from '../features/lists.js';
import type { ClientSetup } from './toSetup.js';

/** One setup's notification handlers at work. */
export interface NotificationHandlers {
  /** Takes one of the client's events about this connection. */
  notify(event: McpEvent): void;
  readonly life: Subscription;
}

/** Sets a setup's handlers to work, and a fake's scripts, until their `life` is unsubscribed. */
export function attachHandlers(
  { handlers, fake }: ClientSetup,
  entry: { readonly connection: Connection; readonly lists: Lists },
): NotificationHandlers {
  const { connection } = entry;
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
  follow(() => entry.lists.changes('tools'), listener('toolListChanged'));
  follow(() => entry.lists.changes('resources'), listener('resourceListChanged'));
  follow(() => entry.lists.changes('prompts'), listener('promptListChanged'));
  life.add(fake?.scripts$.subscribe());
  return {
    life,
    notify(event) {
      if (life.closed) return;
      if (event.type === 'log') onLog?.(event);
      else if (event.type === 'progress') onProgress?.(event);
    },
  };
}
