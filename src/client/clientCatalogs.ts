import { defer, map, takeUntil, tap, type Observable } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { Latest } from '../rx/latest.js';
import { lazily } from '../data/memoize.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { convertContext } from '../operators/convertContext.js';
import { filterTools } from '../operators/filterTools.js';
import { prefixTools } from '../operators/prefixTools.js';
import { Catalog, type Backing, type Reports } from '../catalog/catalog.js';
import { discoveredTools } from './discovery.js';
import type { ClientOptions } from './options.js';
import { applyPolicy } from '../catalog/policy.js';
import type { Registry } from './registry.js';
import { toolEvents } from '../catalog/toolEvents.js';

type Tools = readonly McpTool[];

/** A client's tools before and after its policy. No stream is built before it is used. */
export class ClientCatalogs {
  readonly allowed: Catalog;
  readonly discovered$: Observable<Tools>;
  #named: Tools | undefined;
  #isStarted = false;

  constructor(
    private readonly options: ClientOptions,
    private readonly backing: Backing,
    private readonly registry: Registry,
    reports: Reports,
  ) {
    const discovered = lazily(
      () => new Latest(discoveredTools(registry, backing.closed$), backing.runtime.queue),
    );
    const raw = lazily(() => new Catalog(discovered().immediate$, backing, reports));
    this.discovered$ = defer(() => raw().tools$);
    const allowed$ = defer(() => this.#policy(discovered().immediate$));
    this.allowed = new Catalog(allowed$, backing, reports);
  }

  /** The tools with their public names, before the client's `operators`. */
  get named(): Tools {
    return this.#named ?? this.allowed.present ?? [];
  }

  /** Sets the discovery and the policy going, and has their changes reported as events. */
  start(): void {
    if (this.#isStarted) return;
    this.#isStarted = true;
    const { emit } = this.allowed.reports;
    const { warn } = this.backing.runtime;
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
        prefixTools(prefixGenerator),
        map((tools) => this.#withoutExcluded(tools)),
      );
    // The built-in operators catch what their callbacks throw, and keep names unique.
    if (operators.length === 0) return builtIn(discovered$);
    const noteNames = tap<Tools>((tools) => (this.#named = tools));
    const first: ToolOperator = (tools$) => tools$.pipe(builtIn, noteNames);
    const allowed$ = applyPolicy(discovered$, [first, ...operators], this.backing.runtime.warn);
    return allowed$.pipe(takeUntil(this.backing.closed$));
  }

  /** `excludeTools` also matches the names that the catalog shows. */
  #withoutExcluded(tools: Tools): Tools {
    const { registry } = this;
    if (!registry.entries.some(({ setup }) => setup.isExcluded)) return tools;
    const isKept = ({ name, connection }: McpTool) =>
      !registry.get(connection.name)?.setup.isExcluded?.(name);
    return Object.freeze(tools.filter(isKept));
  }
}
