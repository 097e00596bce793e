import { TOOL_CONTEXT_MCP_EXCHANGE_KEY, type ToolContext } from './tool.js';

/** The context as converters get it. */
export function withoutExchange(context: ToolContext | undefined): ToolContext | undefined {
  if (!context || !(TOOL_CONTEXT_MCP_EXCHANGE_KEY in context)) return context;
  const { [TOOL_CONTEXT_MCP_EXCHANGE_KEY]: exchange, ...rest } = context;
  return rest;
}

/** Whether a `_meta` key is the protocol's: the second label of its prefix is `mcp` or `modelcontextprotocol`. */
export function isProtocolKey(key: string): boolean {
  return /^[^./]+\.(?:mcp|modelcontextprotocol)(?:\.[^/]*)?\//i.test(key);
}

/** Whether a value can serve as a progress token. */
export function isProgressToken(value: unknown): value is string | number {
  return typeof value === 'string' || Number.isSafeInteger(value);
}
