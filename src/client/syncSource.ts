import { firstValueFrom, lastValueFrom, NEVER, take, takeUntil, tap, throwIfEmpty } from 'rxjs';
import type { Observable } from 'rxjs';
import { onlyResult } from '../call/onlyResult.js';
import { closedError, McpClientError } from '../model/errors.js';
import { memoize, memoizeItems } from '../data/memoize.js';
import { aborts } from '../rx/abortOn.js';
import type { CallEvent, McpTool } from '../model/tool.js';
import type { ToolCaller, ToolSource } from './asyncApi.js';
import type { SyncCallOptions, SyncTool, SyncToolCaller, SyncToolSource } from './syncApi.js';
import type { SyncToolCallback, ToolCallback } from './toolCallbackApi.js';
import type { ClientStatus } from '../model/events.js';

/** The present value of a state stream. */
export const current = <T>(state$: Observable<T>) =>
  firstValueFrom(state$.pipe(throwIfEmpty(closedError)));

/** Calls `listener` with each value of a watch, and resolves when it completes or the signal aborts. */
export async function follow<T>(
  watch$: Observable<T>,
  listener: (value: T) => void,
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<void> {
  if (typeof listener !== 'function')
    throw new McpClientError('config', 'A watch on the sync facade needs a listener function.');
  if (signal?.aborted) return;
  await watch$.pipe(takeUntil(signal ? aborts(signal) : NEVER)).forEach(listener);
}
/** A source of either facade, as Observables. */
export const asyncOf = (source: ToolSource | SyncToolSource): ToolSource =>
  (Object(source) as Partial<SyncToolSource>).async ?? (source as ToolSource);

function awaitCall(
  name: string,
  events$: Observable<CallEvent>,
  { onProgress }: SyncCallOptions = {},
) {
  const heard$ = onProgress
    ? events$.pipe(tap((event) => event.type === 'progress' && onProgress(event)))
    : events$;
  return lastValueFrom(heard$.pipe(onlyResult(name)));
}

const syncTool = ({ name, definition, connection, invoke }: McpTool): SyncTool => ({
  name,
  definition,
  connection,
  call: (args, options) => awaitCall(name, invoke(args, options), options),
});

const syncCallback = (callback: ToolCallback): SyncToolCallback => ({
  definition: callback.definition,
  call: (jsonText, context) => lastValueFrom(callback.call(jsonText, context)),
});

/** A caller, as promises. */
export function syncCaller(caller: ToolCaller): SyncToolCaller {
  const convert = memoizeItems(syncTool);
  const syncTools = memoize((tools: readonly McpTool[]) => Object.freeze(convert(tools)));
  return {
    tools: () => current(caller.tools$).then(syncTools),
    callTool: (name, args, options) =>
      awaitCall(name, caller.streamTool(name, args, options), options),
  };
}

/** A source, as promises. */
export function syncSource(source: ToolSource): SyncToolSource {
  const provider = source.toolCallbackProvider;
  const toolCallbackProvider = provider && {
    getToolCallbacks: async () =>
      (await lastValueFrom(provider.getToolCallbacks())).map(syncCallback),
  };
  return {
    ...syncCaller(source),
    ...(toolCallbackProvider && { toolCallbackProvider }),
    async: source,
    status: () => {
      let present: ClientStatus = {};
      source.status$.pipe(take(1)).subscribe((latest) => (present = latest));
      return present;
    },
    view: (...operators) => syncSource(source.view(...operators)),
  };
}
