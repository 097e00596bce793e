import {
  BehaviorSubject,
  defer,
  distinctUntilChanged,
  EMPTY,
  filter,
  map,
  merge,
  mergeMap,
  ReplaySubject,
  Subject,
  switchMap,
  takeUntil,
  type Observable,
} from 'rxjs';
import type { Tool } from '@modelcontextprotocol/client';
import { Connection } from '../connection/connection.js';
import { Features } from '../connection/features.js';
import { ToolCalls } from '../connection/toolCalls.js';
import type { McpClientError } from '../core/errors.js';
import type { ConnectionInfo, McpTool } from '../core/tool.js';
import { memoize } from '../core/values.js';
import type { EventBus } from './eventBus.js';
import type { ClientSetup } from './toSetup.js';

/** One entry of `connections`: its connection, wired to its handlers and to the client's events. */
export class Server {
  readonly connection: Connection;
  readonly features: Features;
  readonly calls: ToolCalls;
  /** Its tools, before any policy. */
  readonly tools$ = new ReplaySubject<readonly McpTool[]>(1);
  readonly #setup: BehaviorSubject<ClientSetup>;
  readonly #closed = new Subject<void>();

  /** @param successor - Gives the server that now has this name, so that a tool outlives the removal and return of its entry. */
  constructor(
    name: string,
    setup: ClientSetup,
    bus: EventBus,
    successor: () => Server | undefined,
  ) {
    const connection = (this.connection = new Connection(name, setup, bus.emit));
    this.#setup = new BehaviorSubject(setup);
    this.features = new Features(connection);
    this.calls = new ToolCalls(connection);

    const toolsOf = memoize((info: ConnectionInfo) =>
      memoize((definition: Tool): McpTool => ({
        name: definition.name,
        definition,
        connection: info,
        invoke: (args, options) =>
          defer(() => (successor() ?? this).calls.call(definition, args, options)),
      })),
    );
    // Subscribed before the status, so that the tools are listed by the time that it says `ready`.
    connection.snapshot$
      .pipe(
        distinctUntilChanged((a, b) => a.tools === b.tools && a.info === b.info),
        map(({ tools, info }) => (info ? tools.map(toolsOf(info)) : [])),
      )
      .subscribe(this.tools$);

    connection.status$.subscribe((status) =>
      bus.emit({ type: 'status', connection: name, status }),
    );
    this.#setup
      .pipe(
        switchMap((current) => this.#background(current, bus)),
        takeUntil(this.#closed),
      )
      .subscribe();
  }

  get setup(): ClientSetup {
    return this.#setup.value;
  }

  /** Takes the entry's latest setup. Only a changed one reconnects. */
  configure(setup: ClientSetup): void {
    if (setup === this.setup) return;
    this.#setup.next(setup);
    this.connection.configure(setup);
  }

  close(why: McpClientError): void {
    this.#closed.next();
    this.connection.close(why);
  }

  /** Runs the notification handlers, and a fake's scripts. */
  #background({ handlers, fake }: ClientSetup, { events$ }: EventBus): Observable<never> {
    const { connection, features } = this;
    const warn = (message: string) => connection.warn(message);
    const feed = <T>(
      payloads$: Observable<T>,
      notify?: (payload: T, info: ConnectionInfo) => Observable<never>,
    ) =>
      notify
        ? payloads$.pipe(
            mergeMap((payload) => connection.withInfo((info) => notify(payload, info))),
          )
        : EMPTY;
    const own$ = events$.pipe(filter((event) => event.connection === connection.name));
    return merge(
      fake?.scripts$ ?? EMPTY,
      feed(own$.pipe(filter((event) => event.type === 'log')), handlers.notifier('logging', warn)),
      feed(
        own$.pipe(filter((event) => event.type === 'progress')),
        handlers.notifier('progress', warn),
      ),
      feed(features.changes('tools'), handlers.notifier('toolListChanged', warn)),
      feed(features.changes('resources'), handlers.notifier('resourceListChanged', warn)),
      feed(features.changes('prompts'), handlers.notifier('promptListChanged', warn)),
    );
  }
}
