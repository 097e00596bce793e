import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type {
  CallToolRequestParams,
  CallToolResult,
  ServerContext,
} from '@modelcontextprotocol/server';
import { firstValueFrom, throwIfEmpty } from 'rxjs';
import { bigIntsAsText } from '../data/json.js';
import { findByName } from '../data/byName.js';
import { excerpt } from '../data/text.js';
import { closedError, hasCode, McpClientError } from '../model/errors.js';
import type { OwnCallOptions } from '../model/ownCalls.js';
import { identityOf } from '../model/tool.js';
import { failedCall } from './errors.js';
import type { Host } from './host.js';
import type { Offer } from './offer.js';
import { converse } from './questions/converse.js';
import { durableRuns } from './questions/durableRun.js';
import { liveRuns } from './questions/liveRun.js';
import { connectionOf, withContentLinks, withPlainMeta } from './served.js';

const hasBigInt = (value: unknown): boolean =>
  typeof value === 'object'
    ? Object.values(value ?? {}).some(hasBigInt)
    : typeof value === 'bigint';

/** Answers a host's requests for tools. */
export function serveTools(host: Host, offer: Offer): void {
  const { server, outbox, logs } = host;
  const list = () => firstValueFrom(offer.tools$.pipe(throwIfEmpty(closedError)));

  async function served(name: string, result: CallToolResult): Promise<CallToolResult> {
    const plain = withPlainMeta(result);
    const { structuredContent: data } = plain;
    if (data === undefined) return plain;
    const structuredContent = hasBigInt(data) ? bigIntsAsText(data, host.wire.bigInt) : data;
    const { outputSchema } = findByName(await list(), name) ?? {};
    return server.projectCallToolResult({ ...plain, structuredContent }, outputSchema);
  }

  async function runsOf(name: string, args: object, request: ServerContext) {
    const context = await host.contextOf(request);
    if (!offer.durable) {
      return liveRuns(host, request, context, [name, args], (asker) => {
        // The host has chosen the name from a list.
        const options: OwnCallOptions = { context, asker, ambiguous: 'allow' };
        return offer.source.streamTool(name, args, options);
      });
    }
    // Durable calls have all of their source's tools, also those that are not for models.
    await list();
    const tool = offer.toolNamed(name);
    const isResumed = host.isModern && request.mcpReq.requestState() !== undefined;
    if (!tool && !isResumed)
      throw new McpClientError('unknown-tool', `There is no tool "${excerpt(name)}".`);
    const link = (result: CallToolResult, connection: string | undefined) => {
      const isLocal = connection === 'local' && !(tool && connectionOf(tool));
      return offer.content && !isLocal ? withContentLinks(result, connection) : result;
    };
    const options = { context, meant: tool && identityOf(tool) };
    return durableRuns(offer.durable, { name, args, options, link });
  }

  async function call(
    { name, arguments: args = {} }: CallToolRequestParams,
    request: ServerContext,
  ) {
    const stopLogs = logs?.during(request, () => {
      const tool = offer.toolNamed(name);
      return tool && connectionOf(tool);
    });
    try {
      const runs = await runsOf(name, args, request);
      const reply = await converse(host, request, runs);
      return 'round' in reply ? reply.round : await served(name, reply.result);
    } catch (error) {
      if (!hasCode(error, 'unknown-tool') || findByName(await list(), name))
        return failedCall(error, host);
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, error.message);
    } finally {
      stopLogs?.();
      await outbox.flushed;
    }
  }

  server.setRequestHandler('tools/list', async () => ({ tools: await list() }));
  server.setRequestHandler('tools/call', ({ params }, request) => call(params, request));
}
