import { specTypeSchemas, type CallToolResult } from '@modelcontextprotocol/client';
import { describeIssue } from '../core/decoding.js';
import { isRecord } from '../core/values.js';
import type { Faults } from './faults.js';

const isPlainText = (block: unknown) =>
  isRecord(block) &&
  block.type === 'text' &&
  typeof block.text === 'string' &&
  block.annotations === undefined &&
  block._meta === undefined;

/** Checks a tool's result. The commonest form, plain text, is recognised without the SDK's schema. */
export function toToolResult(raw: Record<string, unknown>, faults: Faults): CallToolResult {
  const { content, isError = false } = raw;
  if (Array.isArray(content) && content.every(isPlainText) && typeof isError === 'boolean') {
    return raw as CallToolResult;
  }
  const result = { ...raw, content: content ?? [] };
  const [issue] = specTypeSchemas.CallToolResult['~standard'].validate(result).issues ?? [];
  // Without content, any of these keys marks another kind of result, which must not pass for an empty one.
  const foreign =
    content === undefined && ['task', 'inputRequests', 'requestState'].some((key) => key in raw);
  if (!issue && !foreign) return result as CallToolResult;
  throw faults.make(
    'protocol',
    `sent a malformed tool result: ${issue ? describeIssue(issue) : 'it has no content'}`,
  );
}
