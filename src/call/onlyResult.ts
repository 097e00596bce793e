import type { CallToolResult } from '@modelcontextprotocol/client';
import { filter, map, throwIfEmpty, type OperatorFunction } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import type { CallEvent } from '../model/tool.js';

/** Keeps a call's result. */
export function onlyResult(name: string): OperatorFunction<CallEvent, CallToolResult> {
  const missing = () => {
    const message = `The call of "${name}" ended without a result. Does an interceptor swallow it?`;
    return new McpClientError('protocol', message, { ran: 'maybe' });
  };
  return (events$) =>
    events$.pipe(
      filter((event) => event.type === 'result'),
      map(({ result }) => result),
      throwIfEmpty(missing),
    );
}
