import { catchError, concatMap, take, throwIfEmpty, type Observable } from 'rxjs';
import { findByName } from '../data/byName.js';
import { memoize } from '../data/memoize.js';
import { excerpt } from '../data/text.js';
import type { DurableInsides, OwnRunOptions } from '../durable/insides.js';
import type { DurableCall } from '../durable/types.js';
import { mapTools, type CallToolResult, type McpTool, type ToolSource } from '../index.js';
import { closedError, hasCode, McpClientError } from '../model/errors.js';
import { identityOf, type InvokeOptions } from '../model/tool.js';
import { modelOperators } from './modelView.js';

/** Durable calls as a model gets them. */
export interface DurableTools {
  readonly tools$: Observable<readonly McpTool[]>;
  /** Runs or joins a call by the name, and with the arguments, that the model knows. */
  readonly run: (
    name: string,
    args: object,
    options: OwnRunOptions & { id: string },
  ) => Observable<DurableCall>;
}

/** Takes a call that the model's operators have turned back into the source's terms. */
interface Redirected extends InvokeOptions {
  readonly redirect: (tool: McpTool, args: object) => Observable<never>;
}

// A durable call is stored by the source's own name and arguments, so that any process can go on with it.
function listsOf(source: ToolSource, portable: boolean): Observable<readonly McpTool[]> {
  const redirected = mapTools((tool) => ({
    ...tool,
    invoke: (args, options) => (options as Redirected).redirect(tool, args ?? {}),
  }));
  return modelOperators(portable).reduce(
    (tools$, apply) => apply(tools$),
    redirected(source.tools$),
  );
}

const portableLists = memoize((source: ToolSource) => listsOf(source, true));
const plainLists = memoize((source: ToolSource) => listsOf(source, false));

/** The tools of durable calls, for a chat or an adapter. */
export function durableTools(durable: DurableInsides, portable: boolean): DurableTools {
  const tools$ = (portable ? portableLists : plainLists)(durable.source);
  const run: DurableTools['run'] = (name, args, options) => {
    const redirect = (tool: McpTool, own: object) =>
      durable.run(tool.name, own, { ...options, meant: identityOf(tool) });
    // A step that is replayed still has its call, even if the tool's server is down by now.
    const joined$ = durable.calls.follow(options.id).pipe(
      catchError((error: unknown) => {
        if (!hasCode(error, 'unknown-call')) throw error;
        throw new McpClientError('unknown-tool', `There is no tool "${excerpt(name)}".`, {
          ran: 'no',
        });
      }),
    );
    return tools$.pipe(
      take(1),
      throwIfEmpty(closedError),
      concatMap((tools) => {
        const call$ = findByName(tools, name)?.invoke(args, { redirect } as InvokeOptions);
        return (call$ as Observable<DurableCall> | undefined) ?? joined$;
      }),
    );
  };
  return { tools$, run };
}

/** The result of a durable call that has ended. Throws its error if it has none. */
export function resultOf({ result, error, connection }: DurableCall): CallToolResult {
  if (result) return result;
  const { code = 'protocol', message = 'The call has not ended.', ran } = error ?? {};
  throw new McpClientError(code, message, { connection, ran });
}
