import { concat, defer, endWith, ignoreElements, Observable, takeUntil } from 'rxjs';
import type { CallOrigin, Servers } from '../call/origin.js';
import { callTool } from '../call/pipeline.js';
import type { Runtime } from '../client/runtime.js';
import type { ClientStatus, McpEvent } from '../model/events.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { mapTools } from '../operators/mapTools.js';
import { Broadcast } from '../rx/broadcast.js';
import { Latest } from '../rx/latest.js';
import { endWithOwner, weakly } from '../rx/weakly.js';
import { applyPolicy } from './policy.js';
import { SignedOut } from './signedOut.js';
import { asViewsSeeIt } from './viewStatus.js';

type Tools = readonly McpTool[];

/** What a catalog and all its views stand on: one client, or those that have been merged. */
export interface Backing {
  readonly servers: Servers;
  readonly runtime: Runtime;
  /** The runtimes of those clients. */
  readonly clients: readonly Runtime[];
  /** Emits when they have all closed. */
  readonly closed$: Observable<unknown>;
  readonly toolCallbacks: boolean;
  /** While it is subscribed, servers that have yet to list their tools are not given up. */
  readonly awaitingTools$: Observable<never>;
  /** Called at each use of a catalog. What it gives is waited for. */
  noteUse(): Observable<never> | undefined;
}

/** What a catalog reports besides its tools. */
export interface Reports {
  readonly status$: Observable<ClientStatus>;
  readonly events$: Observable<McpEvent>;
  readonly emit: (event: McpEvent) => void;
}

/** The reports of a catalog whose events are only the calls made through it. */
export function ownReports(
  { runtime, closed$ }: Backing,
  status$: Observable<ClientStatus>,
  alsoTo?: Reports,
): Reports {
  const own = new Broadcast<McpEvent>(runtime.queue);
  return {
    status$,
    events$: own.values$.pipe(takeUntil(closed$)),
    emit: (event) => {
      alsoTo?.emit(event);
      own.next(event);
    },
  };
}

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
    readonly backing: Backing,
    readonly reports: Reports,
    private readonly parents?: readonly Catalog[],
  ) {
    this.#signedOut = new SignedOut(backing.servers);
    const latest = new Latest(source$, backing.runtime.queue, this.#signedOut.note);
    this.#latest = latest;
    // An operator may listen to a stream of the user's, which would hold it for good.
    if (parents) endWithOwner(this, latest);
    this.lists$ = parents ? this.#keptWhileSubscribed(latest.ordered$) : latest.ordered$;
    this.used$ = defer(() => {
      const first$ = backing.noteUse();
      return first$ ? concat(first$, this.lists$) : this.lists$;
    });
    this.tools$ = this.used$.pipe(this.asCalled, takeUntil(backing.awaitingTools$));
  }

  get present(): Tools | undefined {
    return this.#latest.value;
  }

  /** The lists, for derived state. The first subscriber sets the catalog going. */
  get immediate$(): Observable<Tools> {
    return this.#latest.immediate$;
  }

  get isView(): boolean {
    return this.parents !== undefined;
  }

  get servers(): Servers {
    return this.backing.servers;
  }

  get runtime(): Runtime {
    return this.backing.runtime;
  }

  emit(event: McpEvent): void {
    this.reports.emit(event);
  }

  awaitingSignIn(name: string): string | undefined {
    const inherited = () => this.parents?.map((parent) => parent.awaitingSignIn(name));
    return this.#signedOut.ownerOf(name) ?? inherited()?.find(Boolean);
  }

  /** This catalog through more operators. They are subscribed once, at the view's first use, and so keep their state. */
  view(operators: readonly ToolOperator[]): Catalog {
    const { backing, reports } = this;
    const parent$ = weakly(this.immediate$);
    const lists$ = applyPolicy(parent$, operators, backing.runtime.warn).pipe(
      takeUntil(parent$.pipe(ignoreElements(), endWith(0))),
    );
    const own = ownReports(backing, reports.status$.pipe(asViewsSeeIt), reports);
    return new Catalog(lists$, backing, own, [this]);
  }

  #keptWhileSubscribed(lists$: Observable<Tools>): Observable<Tools> {
    return new Observable((subscriber) => {
      for (const { viewsInUse } of this.backing.clients) subscriber.add(viewsInUse.enter(this));
      return lists$.subscribe(subscriber);
    });
  }
}
