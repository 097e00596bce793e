import { ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import type { CallToolRequestParams, CallToolResult } from '@modelcontextprotocol/server';
import type { Implementation, ServerContext, Tool, Transport } from '@modelcontextprotocol/server';
import { catchError, concatMap, distinctUntilChanged, EMPTY, filter, firstValueFrom } from 'rxjs';
import { from, ignoreElements, map, of, skip, throwIfEmpty, type Subscription } from 'rxjs';
import { closedError, hasCode, messageOf } from '../model/errors.js';
import { memoize } from '../data/memoize.js';
import { findByName, sameData } from '../data/values.js';
import { isForModels } from '../model/visibility.js';
import { filterTools, McpClientError } from '../index.js';
import type { CallProgress, McpTool, SyncToolSource, ToolSource } from '../index.js';
import { servedResult, servedTool } from './served.js';

/** What the server says of itself. Left out, it is `rxmcp` 1.0.0. */
export interface McpServerOptions extends Partial<Implementation> {
  /** Advice for the model, which a host may add to its prompt. */
  readonly instructions?: string;
}

// Shared by all servers of a source, since over HTTP the SDK makes one for each request.
const forModels = memoize((source: ToolSource) =>
  source.view(filterTools((_, definition) => isForModels({ definition }))),
);
const servedTools = memoize((tools: readonly McpTool[]) =>
  tools.flatMap((tool) => servedTool(tool) ?? []),
);

/** Progress for a caller who asked for it. A failure to tell them does not end the call. */
function report({ type, ...progress }: CallProgress, { mcpReq }: ServerContext) {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return EMPTY;
  const params = { ...progress, progressToken };
  return from(mcpReq.notify({ method: 'notifications/progress', params })).pipe(
    ignoreElements(),
    catchError(() => EMPTY),
  );
}

class CatalogServer extends Server {
  readonly #source: ToolSource;
  #announcing?: Subscription;

  constructor(source: ToolSource, { instructions, ...info }: McpServerOptions) {
    super(
      { ...info, name: info.name ?? 'rxmcp', version: info.version ?? '1.0.0' },
      { capabilities: { tools: { listChanged: true } }, instructions },
    );
    this.#source = source;
    this.setRequestHandler('tools/list', async () => ({ tools: await this.#tools() }));
    this.setRequestHandler('tools/call', ({ params }, context) => this.#call(params, context));
  }

  override async connect(transport: Transport): Promise<void> {
    await super.connect(transport);
    if (this.transport !== transport) return;
    this.#announcing = this.#source.tools$
      .pipe(
        map(servedTools),
        distinctUntilChanged(sameData),
        skip(1),
        // Nothing may be sent before the handshake.
        filter(() => this.getNegotiatedProtocolVersion() !== undefined),
        concatMap(() => this.sendToolListChanged().catch((error: Error) => this.onerror?.(error))),
      )
      .subscribe({ error: (error: unknown) => this.onerror?.(error as Error) });
  }

  protected override _onclose(): void {
    this.#announcing?.unsubscribe();
    super._onclose();
  }

  #tools(): Promise<Tool[]> {
    return firstValueFrom(this.#source.tools$.pipe(throwIfEmpty(closedError), map(servedTools)));
  }

  async #call(params: CallToolRequestParams, context: ServerContext): Promise<CallToolResult> {
    const { name, arguments: args } = params;
    const { signal } = context.mcpReq;
    const listed = findByName(await this.#tools(), name);
    try {
      const result = await firstValueFrom(
        this.#source.streamTool(name, args, { signal }).pipe(
          concatMap((event) =>
            event.type === 'result' ? of(event.result) : report(event, context),
          ),
          throwIfEmpty(() => new Error(`The call of "${name}" ended without a result.`)),
        ),
      );
      const { outputSchema } = listed ?? findByName(await this.#tools(), name) ?? {};
      return this.projectCallToolResult(servedResult(result), outputSchema);
    } catch (error) {
      if (!listed && hasCode(error, 'unknown-tool')) {
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, error.message);
      }
      // As a result, so that the model reads why and can go on.
      return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
    }
  }
}

/**
 * The tools of a client or a view as the SDK's `Server`, with progress, cancellation and list changes.
 *
 * @remarks
 * Every call passes the source's policies, and a caller's `_meta` never becomes its `context`.
 * Sampling and elicitation go to the client's own handlers. Closing the server leaves the client open.
 *
 * @example
 * ```ts
 * serveStdio(() => createMcpServer(mcp));
 * ```
 */
export function createMcpServer(
  source: ToolSource | SyncToolSource,
  options: McpServerOptions = {},
): Server {
  if (typeof source?.view !== 'function') {
    throw new McpClientError('config', 'createMcpServer takes a client or a view.');
  }
  return new CatalogServer(forModels('async' in source ? source.async : source), options);
}
