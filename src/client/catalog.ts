import { concat, defer, endWith, ignoreElements, Observable, Subject, takeUntil } from 'rxjs';
import { callTool } from '../call/pipeline.js';
import type { CallOrigin, Connections } from '../call/scope.js';
import type { Tracker } from '../call/tracker.js';
import type { ClientStatus, McpEvent } from '../model/events.js';
import { Latest, type InOrder } from '../rx/latest.js';
import { Roster } from '../data/roster.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import type { Warn } from '../model/warnings.js';
import { endWithOwner, weakly } from '../rx/weakly.js';
import { mapTools } from '../operators/mapTools.js';
import { applyPolicy } from './policy.js';
import { SignedOut } from './signedOut.js';

type Tools = readonly McpTool[];

/** What a client shares with all its views. */
export interface Scope {
  readonly connections: Connections;
  readonly tracker: Tracker;
  readonly order: InOrder;
  readonly status$: Observable<ClientStatus>;
  /** Emits when the client has closed. */
  readonly closed$: Observable<unknown>;
  readonly toolCallbacks: boolean;
  readonly warn: Warn;
  /** Called at each use of a catalog. What it gives is waited for. */
  use(): Observable<never> | undefined;
}

/** Where a catalog's events go, and where they are heard. */
export interface EventChannel {
  readonly events$: Observable<McpEvent>;
  readonly emit: (event: McpEvent) => void;
}

/** The views that have a subscriber or a call in flight. Any other is kept only by its user. */
const inUse = new Roster<Catalog>();

/** A list of tools over time, and the way for calls through it: a client's, a view's, or that of merged sources. */
export class Catalog implements CallOrigin {
  readonly lists$: Observable<Tools>;
  readonly used$: Observable<Tools>;
  readonly tools$: Observable<Tools>;
  /** Gives the tools as users get them: each one's calls take the whole path. */
  readonly asCalled = mapTools((tool) => ({
    ...tool,
    invoke: (args, options) => callTool(this, { name: tool.name, tool }, args, options),
  }));
  readonly #latest: Latest<Tools>;
  readonly #signedOut: SignedOut;

  /** @param parents - The catalogs that this one follows, without being kept alive by them. */
  constructor(
    source$: Observable<Tools>,
    readonly scope: Scope,
    readonly channel: EventChannel,
    private readonly parents?: readonly Catalog[],
  ) {
    this.#signedOut = new SignedOut(scope.connections);
    const latest = new Latest(source$, scope.order, this.#signedOut.note);
    this.#latest = latest;
    // An operator may listen to a stream of the user's, which would hold it for good.
    if (parents) endWithOwner(this, latest);
    this.lists$ = parents ? this.#keptWhileSubscribed(latest.ordered$) : latest.ordered$;
    this.used$ = defer(() => {
      const first$ = scope.use();
      return first$ ? concat(first$, this.lists$) : this.lists$;
    });
    this.tools$ = this.used$.pipe(this.asCalled);
  }

  get present(): Tools | undefined {
    return this.#latest.value;
  }

  /** The lists, for the client's own streams. The first subscriber sets the catalog going. */
  get immediate$(): Observable<Tools> {
    return this.#latest.immediate$;
  }

  get connections(): Connections {
    return this.scope.connections;
  }

  get tracker(): Tracker {
    return this.scope.tracker;
  }

  emit(event: McpEvent): void {
    this.channel.emit(event);
  }

  awaitingSignIn(name: string): string | undefined {
    const inherited = () => this.parents?.map((parent) => parent.awaitingSignIn(name));
    return this.#signedOut.ownerOf(name) ?? inherited()?.find(Boolean);
  }

  /** This catalog through more operators. They are subscribed once, at the view's first use, and so keep their state. */
  view(operators: readonly ToolOperator[]): Catalog {
    const { scope, channel } = this;
    const parent$ = weakly(this.immediate$);
    const own = new Subject<McpEvent>();
    const lists$ = applyPolicy(parent$, operators, scope.warn).pipe(
      takeUntil(parent$.pipe(ignoreElements(), endWith(0))),
    );
    const emit = (event: McpEvent) => {
      channel.emit(event);
      own.next(event);
    };
    const events$ = own.pipe(takeUntil(scope.closed$));
    return new Catalog(lists$, scope, { events$, emit }, [this]);
  }

  #keptWhileSubscribed(lists$: Observable<Tools>): Observable<Tools> {
    return new Observable((subscriber) => {
      subscriber.add(inUse.enter(this));
      return lists$.subscribe(subscriber);
    });
  }
}
