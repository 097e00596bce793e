import type { CallToolResult } from '@modelcontextprotocol/client';
import { Observable, type OperatorFunction } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import type { CallEvent } from '../model/tool.js';

/** Keeps a call's result. */
export function onlyResult(name: string): OperatorFunction<CallEvent, CallToolResult> {
  const missing = () =>
    new McpClientError(
      'protocol',
      `The call of "${name}" ended without a result. Does an interceptor swallow it?`,
    );
  // One subscriber, where `filter`, `map` and `throwIfEmpty` would be three.
  return (events$) =>
    new Observable((subscriber) => {
      let answered = false;
      return events$.subscribe({
        next: (event) => {
          if (event.type !== 'result') return;
          answered = true;
          subscriber.next(event.result);
        },
        error: (error: unknown) => subscriber.error(error),
        complete: () => (answered ? subscriber.complete() : subscriber.error(missing())),
      });
    });
}
