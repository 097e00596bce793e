import { defer, takeUntil, tap, type Observable } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { Latest } from '../rx/latest.js';
import { lazily } from '../data/memoize.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { convertContext } from '../operators/convertContext.js';
import { filterTools } from '../operators/filterTools.js';
import { defaultPrefixGenerator } from '../operators/prefixGenerators.js';
import { prefixTools, renameTools } from '../operators/prefixTools.js';
import { Catalog, type Scope } from './catalog.js';
import { discover } from './discovery.js';
import type { EventBus } from './eventBus.js';
import type { ClientOptions } from './options.js';
import { applyPolicy } from './policy.js';
import type { Registry } from './registry.js';
import { toolEvents } from './toolEvents.js';

type Tools = readonly McpTool[];

/** A client's tools before and after its policy. No stream is built before it is used. */
export class ClientCatalogs {
  readonly allowed: Catalog;
  readonly discovered$: Observable<Tools>;
  #named: Tools | undefined;
  #isStarted = false;

  constructor(
    private readonly options: ClientOptions,
    private readonly scope: Scope,
    registry: Registry,
    private readonly bus: EventBus,
  ) {
    const discovered = lazily(() => new Latest(discover(registry, scope.closed$), scope.order));
    const raw = lazily(() => new Catalog(discovered().immediate$, scope, bus));
    this.discovered$ = defer(() => raw().tools$);
    const allowed$ = defer(() => this.#policy(discovered().immediate$));
    this.allowed = new Catalog(allowed$, scope, bus);
  }

  /** The tools with their public names, before the client's `operators`. */
  get named(): Tools {
    return this.#named ?? this.allowed.present ?? [];
  }

  /** Sets the discovery and the policy going, and has their changes reported as events. */
  start(): void {
    if (this.#isStarted) return;
    this.#isStarted = true;
    const { emit, warn } = this.bus;
    const eventsOf = toolEvents();
    this.allowed.immediate$.subscribe({
      next: (tools) => eventsOf(tools).forEach(emit),
      error: (error: unknown) => warn(messageOf(error)),
    });
  }

  #policy(discovered$: Observable<Tools>): Observable<Tools> {
    const { toolFilter, prefixGenerator, metaConverter, operators = [] } = this.options;
    const builtIn: ToolOperator = (tools$) =>
      (toolFilter ? tools$.pipe(filterTools(toolFilter)) : tools$).pipe(
        // The converter is applied first, so it runs last.
        convertContext(metaConverter),
        // A server lists no name twice, so the default names cannot clash.
        prefixGenerator ? prefixTools(prefixGenerator) : renameTools(defaultPrefixGenerator()),
      );
    // The built-in operators need no guard: they catch what their callbacks throw, and keep names unique.
    if (operators.length === 0) return builtIn(discovered$);
    const noteNames = tap<Tools>((tools) => (this.#named = tools));
    const first: ToolOperator = (tools$) => tools$.pipe(builtIn, noteNames);
    const allowed$ = applyPolicy(discovered$, [first, ...operators], this.bus.warn);
    return allowed$.pipe(takeUntil(this.scope.closed$));
  }
}
