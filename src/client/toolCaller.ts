import {
  asyncScheduler,
  concatMap,
  defer,
  filter,
  identity,
  map,
  take,
  takeUntil,
  throwError,
  throwIfEmpty,
  timeout,
  type Observable,
  type OperatorFunction,
} from 'rxjs';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { abortOn } from '../core/abortOn.js';
import { closedError, McpClientError } from '../core/errors.js';
import { MAX_TIMER_MS, WAITED_MS } from '../core/time.js';
import type { CallEvent, CallOptions, McpTool } from '../core/tool.js';
import { excerpt, findByName } from '../core/values.js';
import type { ToolCaller } from './asyncApi.js';
import type { Registry } from './registry.js';

/** What a caller needs of its client. */
export interface CallerScope {
  readonly registry: Registry;
  /** Errors with `closed`, when the client closes or if it has. */
  readonly closing$: Observable<never>;
}

function unknownTool(name: string, { servers }: Registry): McpClientError {
  const absent = servers
    .filter(({ connection }) => connection.snapshot.state !== 'ready')
    .map(({ connection }) => `"${connection.name}" (${connection.snapshot.state})`);
  const advice =
    absent.length > 0
      ? `These connections are not ready: ${absent.join(', ')}.`
      : 'Look for its public name in the list of tools.';
  return new McpClientError(
    'unknown-tool',
    `There is no tool "${excerpt(String(name))}". ${advice}`,
  );
}

/** A call's own `timeoutMs` also bounds its wait for the first catalog. */
function boundWait<T>(name: string, { timeoutMs = Infinity }: CallOptions) {
  const error = () =>
    new McpClientError(
      'timeout',
      `The call of "${name}" waited ${timeoutMs} ms for the first catalog.`,
    );
  return timeoutMs > 0 && timeoutMs <= MAX_TIMER_MS
    ? timeout<T, Observable<never>>({ first: timeoutMs, with: () => throwError(error) })
    : identity;
}

/** Calls by name, each resolved against the catalog of the moment at which it is subscribed. */
export function toolCaller(
  tools$: Observable<readonly McpTool[]>,
  { registry, closing$ }: CallerScope,
): ToolCaller {
  const streamTool: ToolCaller['streamTool'] = (name, args, options = {}) =>
    defer(() => {
      const since = asyncScheduler.now();
      return tools$.pipe(
        takeUntil(closing$),
        take(1),
        throwIfEmpty(closedError),
        boundWait(name, options),
        abortOn(options.signal),
        concatMap((tools) => {
          const tool = findByName(tools, name);
          if (!tool) throw unknownTool(name, registry);
          const waitedMs = options.timeoutMs === undefined ? 0 : asyncScheduler.now() - since;
          return tool.invoke(
            args,
            waitedMs > 0 ? ({ ...options, [WAITED_MS]: waitedMs } as CallOptions) : options,
          );
        }),
      );
    });

  return {
    tools$,
    streamTool,
    callTool: (name, args, options) => streamTool(name, args, options).pipe(onlyResult(name)),
  };
}

/** Keeps a call's result. */
export function onlyResult(name: string): OperatorFunction<CallEvent, CallToolResult> {
  return (events$) =>
    events$.pipe(
      filter((event) => event.type === 'result'),
      map(({ result }) => result),
      throwIfEmpty(
        () =>
          new McpClientError(
            'protocol',
            `The call of "${name}" ended without a result. Does an interceptor swallow it?`,
          ),
      ),
    );
}
