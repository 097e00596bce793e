import { fromJsonSchema, isSpecType } from '@modelcontextprotocol/server';
import type { CallToolResult, JsonSchemaType, Tool } from '@modelcontextprotocol/server';
import { memoize } from '../data/memoize.js';
import type { McpTool } from '../index.js';

/** Keys that are about the connection to the tool's own server, or about a page that only it serves. */
const NOT_PASSED_ON = /^(io\.modelcontextprotocol\/|ui$|ui\/)/;

function withPlainMeta<T extends { _meta?: object }>({ _meta, ...rest }: T): T {
  const kept = Object.entries(_meta ?? {}).filter(([key]) => !NOT_PASSED_ON.test(key));
  return { ...rest, ...(kept.length > 0 && { _meta: Object.fromEntries(kept) }) } as T;
}

/** The SDK's 1.x client fails a whole list over one output schema that it cannot compile. */
function compiles(schema: object): boolean {
  try {
    return Boolean(fromJsonSchema(schema as JsonSchemaType));
  } catch {
    return false;
  }
}

const servedDefinition = memoize((definition: Tool): Tool | undefined => {
  // `execution` is left out, since rxmcp runs a task to its end and the caller sees a plain call.
  const { execution, inputSchema, outputSchema, ...rest } = withPlainMeta(definition);
  const served: Tool = {
    ...rest,
    inputSchema: { ...inputSchema, type: 'object' },
    ...(outputSchema && compiles(outputSchema) && { outputSchema }),
  };
  return isSpecType.Tool(served) ? served : undefined;
});

/** A tool as it is listed to callers. One that breaks the protocol's rules is `undefined`, since it would fail their whole list. */
export function servedTool({ name, definition }: McpTool): Tool | undefined {
  const served = servedDefinition(definition);
  return served && { ...served, name };
}

/** A result as it is sent to callers. */
export const servedResult: (result: CallToolResult) => CallToolResult = withPlainMeta;
