import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { isRecord } from '../data/values.js';
import { explainFailure } from '../forModels/failureText.js';
import { hasCode, McpClientError, messageOf } from '../model/errors.js';
import { RPC } from '../model/rpcCodes.js';
import type { Host } from './host.js';

/** The JSON-RPC error that a server answered with, if that is why a request failed. */
function serversOwn(error: unknown): ProtocolError | undefined {
  const cause = hasCode(error, 'protocol') ? error.cause : undefined;
  if (!isRecord(cause) || typeof cause.code !== 'number') return undefined;
  return new ProtocolError(cause.code, messageOf(cause), cause.data);
}

/** A failure in words, with the addresses that the user must visit first, if there are any. */
function explain(error: unknown): string {
  const { code, data } = serversOwn(error) ?? {};
  const visits: unknown = code === RPC.visitRequired && isRecord(data) && data.elicitations;
  const lines = (Array.isArray(visits) ? visits : [])
    .filter(isRecord)
    .map(({ message, url }) => [message, url].filter((it) => typeof it === 'string').join(': '));
  return [explainFailure(error), ...lines].join('\n');
}

/** A failed call as a result, so that the model reads why and can go on. It throws what the host itself must act on. */
export function failedCall(error: unknown, host: Host): CallToolResult {
  if (error instanceof ProtocolError) throw error;
  const own = serversOwn(error);
  if (own?.code === RPC.visitRequired && !host.isModern) throw own;
  return { content: [{ type: 'text', text: explain(error) }], isError: true };
}

/** The error for a failed read, prompt or completion: the server's own, where it gave one that is not about its connection. */
export function failedRequest(error: unknown, host: Host, uri?: string): Error {
  if (error instanceof ProtocolError) return error;
  const own = serversOwn(error);
  const isModernOnly = own?.code === RPC.headerMismatch || own?.code === RPC.unsupportedVersion;
  if (own && !isModernOnly && !(own.code === RPC.visitRequired && host.isModern)) {
    const hasUri = uri !== undefined && isRecord(own.data) && 'uri' in own.data;
    return hasUri
      ? new ProtocolError(own.code, own.message, { ...(own.data as object), uri })
      : own;
  }
  const isWrong =
    error instanceof McpClientError && ['invalid-arguments', 'denied'].includes(error.code);
  return isWrong
    ? new ProtocolError(ProtocolErrorCode.InvalidParams, error.message, uri && { uri })
    : new ProtocolError(ProtocolErrorCode.InternalError, explain(error));
}
