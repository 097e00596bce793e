import { isSpecType, type CallToolResult, type Tool } from '@modelcontextprotocol/server';
import { withContentUri } from '../content/contentUri.js';
import { memoize } from '../data/memoize.js';
import type { McpTool } from '../index.js';
import { serverBehind } from '../model/serverBehind.js';
import { servedInputSchema, servedOutputSchema } from './servedSchemas.js';

/** Keys that are about the connection to the tool's own server, or about a page that only it serves. */
const NOT_PASSED_ON = /^(io\.modelcontextprotocol\/|ui$|ui\/)/;

/** A definition or a result, without the parts of `_meta` that mean nothing to a host. */
export function withPlainMeta<T extends { _meta?: object }>(value: T): T {
  if (!('_meta' in value)) return value;
  const { _meta, ...rest } = value;
  const kept = Object.entries(_meta ?? {}).filter(([key]) => !NOT_PASSED_ON.test(key));
  return { ...rest, ...(kept.length > 0 && { _meta: Object.fromEntries(kept) }) } as T;
}

const servedDefinition = memoize((definition: Tool): Tool | undefined => {
  // `execution` is left out, since rxmcp runs a task to its end and the caller sees a plain call.
  const { execution, inputSchema, outputSchema: given, ...rest } = withPlainMeta(definition);
  const outputSchema = given && servedOutputSchema(given);
  const served: Tool = {
    ...rest,
    inputSchema: { ...servedInputSchema(inputSchema), type: 'object' },
    ...(outputSchema && { outputSchema }),
  };
  return isSpecType.Tool(served) ? served : undefined;
});

/** A tool as it is listed to callers. One that breaks the protocol's rules is `undefined`, since it would fail their whole list. */
export function servedTool({ name, definition }: McpTool): Tool | undefined {
  const served = servedDefinition(definition);
  return served && { ...served, name };
}

/** The name of a tool's connection. A local tool has none. */
export function connectionOf({ connection }: McpTool): string | undefined {
  return serverBehind(connection) && connection.name;
}

/** A result whose links have the names under which their resources are served. */
export function withContentLinks(
  result: CallToolResult,
  connection: string | undefined,
): CallToolResult {
  if (connection === undefined) return result;
  return { ...result, content: result.content.map((block) => withContentUri(connection, block)) };
}
