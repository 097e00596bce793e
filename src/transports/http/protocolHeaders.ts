import type { JSONRPCMessage, Tool } from '@modelcontextprotocol/client';
import { memoize } from '../../data/memoize.js';
import { isRecord } from '../../data/values.js';
import { isHeaderName } from './headerSyntax.js';

// In the modern era, parts of a request are mirrored in headers so that gateways can route it.

/** Where a modern message has its protocol version, in `_meta`. */
export const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';

const DECLARATION = 'x-mcp-header';
const MIRRORED_TYPES: readonly unknown[] = ['string', 'integer', 'boolean'];
/** Keywords that hold data, in which `x-mcp-header` means nothing. */
const DATA_KEYWORDS = new Set(['const', 'default', 'enum', 'examples']);

const NAME_PARAMS = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['events/poll', 'name'],
  ['events/stream', 'name'],
  ['tasks/get', 'taskId'],
  ['tasks/update', 'taskId'],
  ['tasks/cancel', 'taskId'],
]);

/** A value as it may stand in a header: itself if it is plain ASCII, otherwise in Base64. */
function encode(value: string): string {
  if (/^[!-~](?:[\t -~]*[!-~])?$/.test(value) && !/^=\?base64\?.*\?=$/.test(value)) return value;
  const bytes = Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte));
  return `=?base64?${btoa(bytes.join(''))}?=`;
}

/** The protocol version that a modern message names. A legacy one names none. */
export function modernVersion(message: JSONRPCMessage): string | undefined {
  const meta: unknown = 'method' in message && message.params?._meta;
  const version = isRecord(meta) && meta[VERSION_KEY];
  return typeof version === 'string' ? version : undefined;
}

/** The headers that mirror a modern message's version, method and target; none for a legacy one. */
export function routingHeaders(message: JSONRPCMessage): Record<string, string> | undefined {
  const version = modernVersion(message);
  if (version === undefined || !('method' in message)) return undefined;
  const { method } = message;
  const headers: Record<string, string> = { 'mcp-protocol-version': version, 'mcp-method': method };
  const name: unknown = message.params?.[NAME_PARAMS.get(method) ?? ''];
  if (typeof name === 'string') headers['mcp-name'] = encode(name);
  return headers;
}

/** Whether a schema may declare a header. Few do, and looking costs far less than {@link mirroredArguments}. */
export function mentionsHeader(schema: unknown): boolean {
  if (typeof schema !== 'object' || schema === null) return false;
  if (Array.isArray(schema)) return schema.some(mentionsHeader);
  for (const key in schema) {
    if (key === DECLARATION || mentionsHeader(schema[key as keyof typeof schema])) return true;
  }
  return false;
}

/** Where each mirrored argument stands, by header. Throws if a declaration breaks the protocol's rules. */
export const mirroredArguments = memoize(({ inputSchema }: Tool) => {
  const paths = new Map<string, readonly string[]>();

  /** `path` is absent below any keyword but `properties`, where no argument has a fixed place. */
  function visit(schema: unknown, path: readonly string[] | undefined): void {
    if (typeof schema !== 'object' || schema === null) return;
    for (const [keyword, value] of Object.entries(schema) as [string, unknown][]) {
      if (keyword === DECLARATION) declare(value, (schema as { type?: unknown }).type, path);
      else if (keyword === 'properties' && isRecord(value)) {
        for (const key of Object.keys(value)) visit(value[key], path && [...path, key]);
      } else if (!DATA_KEYWORDS.has(keyword)) visit(value, undefined);
    }
  }

  function declare(name: unknown, type: unknown, path: readonly string[] | undefined): void {
    if (typeof name !== 'string' || !isHeaderName(name)) {
      throw new Error(`an ${DECLARATION} is not a header name`);
    }
    const header = `mcp-param-${name.toLowerCase()}`;
    if (paths.has(header)) throw new Error(`the ${DECLARATION} "${name}" is used twice`);
    if (!path?.length || !MIRRORED_TYPES.includes(type)) {
      throw new Error(
        `the ${DECLARATION} "${name}" is not on a string, integer or boolean property`,
      );
    }
    paths.set(header, path);
  }

  visit(inputSchema, []);
  return paths;
});

/** The `Mcp-Param-*` headers of a call. */
export function argumentHeaders(tool: Tool, args: object): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [header, path] of mirroredArguments(tool)) {
    const value = path.reduce<unknown>((at, key) => (isRecord(at) ? at[key] : undefined), args);
    const exact = typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
    if (exact || ['string', 'boolean', 'bigint'].includes(typeof value)) {
      headers[header] = encode(String(value));
    }
  }
  return headers;
}
