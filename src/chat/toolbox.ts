import { catchError, concatMap, distinctUntilChanged, EMPTY, ignoreElements, map } from 'rxjs';
import { NEVER, of, switchMap, take, throwError, throwIfEmpty, type Observable } from 'rxjs';
import { fromAnswer } from '../rx/answer.js';
import { findByName } from '../data/byName.js';
import { localTool, McpClientError } from '../index.js';
import type { CallEvent, McpTool, SyncToolCallback, ToolCallback, ToolSource } from '../index.js';
import type { SyncToolCallbackProvider, ToolCallbackProvider } from '../index.js';
import { reasonOf } from '../forModels/failureText.js';
import { modelOperators, modelView } from '../forModels/modelView.js';
import type { ChatClientOptions } from './types.js';
import { stringifyTyped } from '../data/json.js';
import { sameData } from '../data/values.js';
import { durableInsides, hasEnded, type DurableInsides } from '../durable/insides.js';
import type { DurableCall } from '../durable/types.js';
import { durableTools, resultOf } from '../forModels/durableTools.js';
import { hasCode } from '../model/errors.js';
import type { OwnCallOptions } from '../model/ownCalls.js';
import type { ChatToolCall } from './model.js';
import { Unfinished, type ToolEvent } from './toolCalls.js';

/** What a chat needs of its tools, whatever form they came in. */
export interface Toolbox extends Pick<ToolSource, 'tools$'> {
  readonly isDurable?: true;
  run(call: ChatToolCall, args: object, options: OwnCallOptions): Observable<ToolEvent>;
  /** The tools that the model can reach, as of the latest list. */
  readonly reachable: () => readonly McpTool[];
  /** Completes when the tools' client closes. */
  readonly open$: Observable<never>;
}

/** The errors of a durable call that was never stored, which a model can do something about. */
const REFUSALS = ['invalid-arguments', 'too-large', 'unknown-tool'] as const;

type Provider = ToolCallbackProvider | SyncToolCallbackProvider;
type Callback = ToolCallback | SyncToolCallback;

function callbackTool(callback: Callback): McpTool {
  const { name, description, inputSchema } = callback.definition;
  const toResult = (text: string): CallEvent => ({
    type: 'result',
    result: { content: [{ type: 'text', text }] },
  });
  return {
    ...localTool({ name, run: () => '' }),
    definition: { name, inputSchema, ...(description && { description }) },
    invoke: (args, options) =>
      fromAnswer(() => callback.call(stringifyTyped(args), options?.context)).pipe(map(toResult)),
  };
}

function providerError(cause: unknown): McpClientError {
  if (cause instanceof McpClientError) return cause;
  return new McpClientError('config', `getToolCallbacks failed: ${reasonOf(cause)}`, { cause });
}

/** A provider has no live list, so it is asked again for each round and each call. */
function fromProvider(provider: Provider, portable: boolean): Toolbox {
  const listed$: Observable<readonly McpTool[]> = fromAnswer<readonly Callback[]>(() =>
    provider.getToolCallbacks(),
  ).pipe(
    take(1),
    throwIfEmpty(() => new Error('it gave no list.')),
    map((callbacks) => callbacks.map(callbackTool)),
    catchError((cause: unknown) => throwError(() => providerError(cause))),
  );
  const tools$ = modelOperators(portable).reduce((list$, apply) => apply(list$), listed$);
  return {
    tools$,
    reachable: () => [],
    open$: NEVER,
    run: ({ name }, args, options) =>
      tools$.pipe(
        concatMap((tools) => {
          const tool = findByName(tools, name);
          if (tool) return tool.invoke(args, options);
          throw new McpClientError('unknown-tool', `There is no tool "${name}".`, { ran: 'no' });
        }),
      ),
  };
}

function toolEventOf(call: DurableCall): Observable<ToolEvent> {
  if (hasEnded(call)) return of({ type: 'result', result: resultOf(call) });
  if (call.state === 'waiting') return of({ type: 'waiting', call });
  return call.progress ? of({ type: 'progress', ...call.progress }) : EMPTY;
}

function fromDurable(durable: DurableInsides, portable: boolean): Toolbox {
  const { tools$, run } = durableTools(durable, portable);
  const view = modelView(durable.source, portable);
  return {
    // The view is read too, since it knows the tools behind a search.
    tools$: view.source.tools$.pipe(switchMap(() => tools$)),
    isDurable: true,
    reachable: view.reachable,
    open$: view.source.status$.pipe(ignoreElements()),
    run: ({ name, id, durableId = id }, args, { context, toolCallId }) =>
      run(name, args, { id: durableId, context, toolCallId }).pipe(
        catchError((cause: unknown) => {
          const isRefused =
            REFUSALS.some((code) => hasCode(cause, code)) && !(cause as Error).cause;
          throw isRefused ? cause : new Unfinished('The call is still open.', { cause });
        }),
        concatMap(toolEventOf),
        distinctUntilChanged(sameData),
      ),
  };
}

/** The `tools` option of a chat client, as a model gets them. */
export function toolbox({
  tools,
  portable = true,
  serverInstructions,
}: ChatClientOptions): Toolbox {
  if (tools === undefined) return fromProvider({ getToolCallbacks: () => of([]) }, portable);
  if (isProvider(tools)) {
    if (!serverInstructions) return fromProvider(tools, portable);
    const message = 'serverInstructions needs a client or a view as tools. Callbacks have none.';
    throw new McpClientError('config', message);
  }
  const durable = durableInsides(tools);
  if (durable) return fromDurable(durable, portable);
  const { source, reachable } = modelView(tools as ToolSource, portable);
  return {
    tools$: source.tools$,
    reachable,
    open$: source.status$.pipe(ignoreElements()),
    run: ({ name }, args, options) => source.streamTool(name, args, options),
  };
}

function isProvider(tools: unknown): tools is Provider {
  return typeof (tools as Partial<Provider> | null)?.getToolCallbacks === 'function';
}
