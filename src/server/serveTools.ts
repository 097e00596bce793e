import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { CallToolRequestParams, ServerContext } from '@modelcontextprotocol/server';
import { filter, firstValueFrom, tap, throwIfEmpty } from 'rxjs';
import { findByName } from '../data/byName.js';
import { closedError, hasCode } from '../model/errors.js';
import { failedCall } from './errors.js';
import type { Host } from './host.js';
import type { Logs } from './logs.js';
import type { Offer } from './offer.js';
import { progressReporter } from './progress.js';
import { connectionOf, servedTool, withPlainMeta } from './served.js';

/** Answers a host's requests for tools. */
export function serveTools(host: Host, { source, tools$ }: Offer, logs: Logs | undefined): void {
  const { server, outbox } = host;
  const find = async (name: string) =>
    findByName(await firstValueFrom(source.tools$.pipe(throwIfEmpty(closedError))), name);

  async function call({ name, arguments: args }: CallToolRequestParams, request: ServerContext) {
    const listed = await find(name);
    const report = progressReporter(host, request);
    const stopLogs = logs?.during(request, listed && connectionOf(listed));
    try {
      const context = await host.contextOf(request);
      const { result } = await firstValueFrom(
        source.streamTool(name, args, { context, signal: request.mcpReq.signal }).pipe(
          tap((event) => event.type === 'progress' && report(event)),
          filter((event) => event.type === 'result'),
          throwIfEmpty(() => new Error(`The call of "${name}" ended without a result.`)),
        ),
      );
      const tool = listed ?? (await find(name));
      return server.projectCallToolResult(
        withPlainMeta(result),
        tool && servedTool(tool)?.outputSchema,
      );
    } catch (error) {
      if (listed || !hasCode(error, 'unknown-tool')) return failedCall(error, host);
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, error.message);
    } finally {
      stopLogs?.();
      await outbox.flushed;
    }
  }

  server.setRequestHandler('tools/list', async () => ({
    tools: await firstValueFrom(tools$.pipe(throwIfEmpty(closedError))),
  }));
  server.setRequestHandler('tools/call', ({ params }, request) => call(params, request));
}
