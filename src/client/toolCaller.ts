import {
  asyncScheduler,
  concatMap,
  defer,
  map,
  merge,
  Observable,
  take,
  throwIfEmpty,
  type OperatorFunction,
} from 'rxjs';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { abortOn } from '../core/abortOn.js';
import { closedError, McpClientError } from '../core/errors.js';
import { WAITED_MS } from '../core/carried.js';
import { after } from '../core/time.js';
import type { CallEvent, CallOptions, McpTool } from '../core/tool.js';
import { findByName } from '../core/values.js';
import type { ToolCaller } from './asyncApi.js';
import type { Registry } from './registry.js';
import type { CallTracker } from './trackCalls.js';
import { unknownTool } from './unknownTool.js';

/** What a caller needs of its client. */
export interface CallerScope {
  readonly registry: Registry;
  readonly tracker: CallTracker;
  /** Errors with `closed`, when the client closes or if it has. */
  readonly closing$: Observable<never>;
}

/** Errors when a call's own `timeoutMs` has gone on waiting for the first catalog. */
function waitedTooLong(name: string, { timeoutMs = 0 }: CallOptions): Observable<never> {
  return after(timeoutMs > 0 ? timeoutMs : Infinity).pipe(
    map(() => {
      throw new McpClientError(
        'timeout',
        `The call of "${name}" waited ${timeoutMs} ms for the first catalog.`,
      );
    }),
  );
}

/**
 * Calls by name, each resolved against the catalog of the moment at which it is subscribed.
 *
 * @param present - Gives that catalog where it is at hand, which spares a call a subscription to `tools$`.
 */
export function toolCaller(
  tools$: Observable<readonly McpTool[]>,
  { registry, closing$, tracker }: CallerScope,
  present?: () => readonly McpTool[] | undefined,
): ToolCaller {
  const invoke = (
    tools: readonly McpTool[],
    name: string,
    args: object | undefined,
    options: CallOptions,
  ) => {
    const tool = findByName(tools, name);
    if (!tool) throw unknownTool(name, tools, registry);
    return tool.invoke(args, options);
  };

  const awaitCatalog = (name: string, args: object | undefined, options: CallOptions) => {
    const since = asyncScheduler.now();
    return merge(
      closing$,
      tools$.pipe(throwIfEmpty(closedError)),
      waitedTooLong(name, options),
    ).pipe(
      take(1),
      abortOn(options.signal),
      concatMap((tools) => {
        const waitedMs = options.timeoutMs === undefined ? 0 : asyncScheduler.now() - since;
        return invoke(
          tools,
          name,
          args,
          waitedMs > 0 ? ({ ...options, [WAITED_MS]: waitedMs } as CallOptions) : options,
        );
      }),
    );
  };

  const streamTool: ToolCaller['streamTool'] = (name, args, options = {}) =>
    defer(() => {
      const tools = tracker.closed ? undefined : present?.();
      return tools
        ? invoke(tools, name, args, options)
        : awaitCatalog(name, args, tracker.trace(options));
    });

  return {
    tools$,
    streamTool,
    callTool: (name, args, options) => streamTool(name, args, options).pipe(onlyResult(name)),
  };
}

/** Keeps a call's result. */
export function onlyResult(name: string): OperatorFunction<CallEvent, CallToolResult> {
  const missing = () =>
    new McpClientError(
      'protocol',
      `The call of "${name}" ended without a result. Does an interceptor swallow it?`,
    );
  // One subscriber, where `filter`, `map` and `throwIfEmpty` would be three.
  return (events$) =>
    new Observable((subscriber) => {
      let answered = false;
      return events$.subscribe({
        next: (event) => {
          if (event.type !== 'result') return;
          answered = true;
          subscriber.next(event.result);
        },
        error: (error: unknown) => subscriber.error(error),
        complete: () => (answered ? subscriber.complete() : subscriber.error(missing())),
      });
    });
}
