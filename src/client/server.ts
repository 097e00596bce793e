import { distinctUntilChanged, map, Observable, ReplaySubject, Subscription } from 'rxjs';
import type { Tool } from '@modelcontextprotocol/client';
import { Connection } from '../connection/connection.js';
import { Features } from '../connection/features.js';
import { ToolCalls } from '../connection/toolCalls.js';
import type { McpClientError } from '../core/errors.js';
import type { CallProgressEvent, LogEvent, McpEvent } from '../core/events.js';
import type { ConnectionInfo, McpTool } from '../core/tool.js';
import { memoize, memoizeItems } from '../core/memoize.js';
import type { HandlerKind } from '../handlers/handler.js';
import type { EventBus } from './eventBus.js';
import type { ClientSetup } from './toSetup.js';

/** One entry of `connections`: its connection, wired to its handlers and to the client's events. */
export class Server {
  readonly connection: Connection;
  readonly features: Features;
  readonly calls: ToolCalls;
  /** Its tools, before any policy. */
  readonly tools$ = new ReplaySubject<readonly McpTool[]>(1);
  #attached = new Subscription();
  #listeners: { log?: (event: LogEvent) => void; progress?: (event: CallProgressEvent) => void } =
    {};

  /** @param successor - Gives the server that now has this name, so that a tool outlives the removal and return of its entry. */
  constructor(
    name: string,
    public setup: ClientSetup,
    bus: EventBus,
    successor: () => Server | undefined,
  ) {
    const connection = (this.connection = new Connection(name, setup, bus.emit));
    this.features = new Features(connection);
    this.calls = new ToolCalls(connection);

    const toolsOf = memoize((info: ConnectionInfo) =>
      memoizeItems((definition: Tool): McpTool => ({
        name: definition.name,
        definition,
        connection: info,
        invoke: (args, options) =>
          new Observable((subscriber) =>
            (successor() ?? this).calls.call(subscriber, definition, args, options),
          ),
      })),
    );
    // Subscribed before the status, so that the tools are listed by the time that it says `ready`.
    connection.snapshot$
      .pipe(
        distinctUntilChanged((a, b) => a.tools === b.tools && a.info === b.info),
        map(({ tools, info }) => (info ? toolsOf(info)(tools) : [])),
      )
      .subscribe(this.tools$);

    connection.status$.subscribe((status) =>
      bus.emit({ type: 'status', connection: name, status }),
    );
    this.#attach(setup);
  }

  /** Takes the entry's latest setup. Only a changed one reconnects. */
  configure(setup: ClientSetup): void {
    if (setup === this.setup) return;
    this.setup = setup;
    this.#attach(setup);
    this.connection.configure(setup);
  }

  close(why: McpClientError): void {
    this.#attached.unsubscribe();
    this.#listeners = {};
    this.connection.close(why);
  }

  /** Takes one of the client's events about this server. */
  hear(event: McpEvent): void {
    if (event.type === 'log') this.#listeners.log?.(event);
    else if (event.type === 'progress') this.#listeners.progress?.(event);
  }

  /** Sets a setup's notification handlers to work, and a fake's scripts, in place of the last one's. */
  #attach({ handlers, fake }: ClientSetup): void {
    const { connection, features } = this;
    this.#attached.unsubscribe();
    const life = (this.#attached = new Subscription());
    const listener = <K extends Exclude<HandlerKind, 'sampling' | 'elicitation'>>(kind: K) => {
      const notify = handlers.notifier(kind, life, (message) => connection.warn(message));
      return (
        notify &&
        ((payload: Parameters<typeof notify>[0]) => {
          const { info } = connection;
          if (info) notify(payload, info);
          else life.add(connection.firstInfo$.subscribe((first) => notify(payload, first)));
        })
      );
    };
    const follow = <T>(changes$: Observable<T>, listen?: (list: T) => void) =>
      listen && life.add(changes$.subscribe(listen));

    this.#listeners = { log: listener('logging'), progress: listener('progress') };
    follow(features.changes('tools'), listener('toolListChanged'));
    follow(features.changes('resources'), listener('resourceListChanged'));
    follow(features.changes('prompts'), listener('promptListChanged'));
    life.add(fake?.scripts$.subscribe());
  }
}
