import {
  catchError,
  concatMap,
  ignoreElements,
  map,
  NEVER,
  of,
  take,
  throwError,
  throwIfEmpty,
  type Observable,
} from 'rxjs';
import { fromAnswer } from '../rx/answer.js';
import { findByName } from '../data/byName.js';
import { localTool, McpClientError } from '../index.js';
import type { CallEvent, McpTool, SyncToolCallback, ToolCallback, ToolSource } from '../index.js';
import type { SyncToolCallbackProvider, ToolCallbackProvider } from '../index.js';
import { reasonOf } from '../forModels/failureText.js';
import { modelOperators, modelView } from '../forModels/modelView.js';
import type { ChatClientOptions } from './types.js';
import { stringifyExact } from '../data/json.js';

/** What a chat needs of its tools, whatever form they came in. */
export interface Toolbox extends Pick<ToolSource, 'tools$' | 'streamTool'> {
  /** The tools that the model can reach, as of the latest list. */
  readonly reachable: () => readonly McpTool[];
  /** Completes when the tools' client closes. */
  readonly open$: Observable<never>;
}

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
      fromAnswer(() => callback.call(stringifyExact(args), options?.context)).pipe(map(toResult)),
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
    streamTool: (name, args, options) =>
      tools$.pipe(
        concatMap((tools) => {
          const tool = findByName(tools, name);
          if (tool) return tool.invoke(args, options);
          throw new McpClientError('unknown-tool', `There is no tool "${name}".`);
        }),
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
  const { source, reachable } = modelView(tools, portable);
  return {
    tools$: source.tools$,
    reachable,
    open$: source.status$.pipe(ignoreElements()),
    streamTool: (name, args, options) => source.streamTool(name, args, options),
  };
}

function isProvider(tools: unknown): tools is Provider {
  return typeof (tools as Partial<Provider> | null)?.getToolCallbacks === 'function';
}
