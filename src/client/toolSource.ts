import { ReplaySubject, share, Subject, takeUntil, type Observable } from 'rxjs';
import type { ClientStatus, McpEvent } from '../core/events.js';
import type { McpTool, ToolOperator } from '../core/tool.js';
import type { ToolSource } from './asyncApi.js';
import { check } from './checkOptions.js';
import { applyPolicy } from './policy.js';
import { toolCallbackProvider } from './toolCallbacks.js';
import { toolCaller, type CallerScope } from './toolCaller.js';

/** What a client shares with all its views. */
export interface SourceScope extends CallerScope {
  /** Emits when the client has closed. */
  readonly closed$: Observable<unknown>;
  readonly status$: Observable<ClientStatus>;
  readonly toolCallbacks: boolean;
  readonly warn: (message: string) => void;
}

/** A catalog and the way to its events. */
export interface Catalog {
  /** Its calls are not yet reported, so that a view reports each call once, under the view's name for it. */
  readonly untracked$: Observable<readonly McpTool[]>;
  readonly tools$: Observable<readonly McpTool[]>;
  /** Gives the latest value of `tools$`, where one is kept. */
  readonly present?: () => readonly McpTool[] | undefined;
  readonly events$: Observable<McpEvent>;
  readonly emit: (event: McpEvent) => void;
}

/** A view holds nothing while nobody is subscribed to it, which is why it has nothing to close. */
function viewOf(parent: Catalog, operators: readonly ToolOperator[], scope: SourceScope): Catalog {
  check('operators', operators, 'view');
  const own = new Subject<McpEvent>();
  const emit = (event: McpEvent) => {
    parent.emit(event);
    own.next(event);
  };
  const untracked$ = applyPolicy(parent.untracked$, operators, scope.warn).pipe(
    takeUntil(scope.closed$),
    share({ connector: () => new ReplaySubject(1) }),
  );
  return {
    untracked$,
    tools$: untracked$.pipe(scope.tracker.track(emit)),
    events$: own.pipe(takeUntil(scope.closed$)),
    emit,
  };
}

/** The public face of a catalog. */
export function toolSource(catalog: Catalog, scope: SourceScope): ToolSource {
  const caller = toolCaller(catalog.tools$, scope, catalog.present);
  return {
    ...caller,
    ...(scope.toolCallbacks && { toolCallbackProvider: toolCallbackProvider(caller) }),
    status$: scope.status$,
    events$: catalog.events$,
    view: (...operators) => toolSource(viewOf(catalog, operators, scope), scope),
  };
}
