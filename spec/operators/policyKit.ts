import { catchError, lastValueFrom, map, of, throwError, type Observable } from 'rxjs';
import { resultText } from '../../src/model/resultText.js';
import type { CallEvent, McpTool, ToolOperator } from '../../src/model/tool.js';
import { failure } from '../support/servers.js';

/** What an operator makes of one list of tools. */
export function through(operator: ToolOperator, ...tools: McpTool[]) {
  let result: readonly McpTool[] = [];
  operator(of(tools)).subscribe((list) => (result = list));
  return result;
}

/** A call for marbles: a result as its text, progress as `p`, and an error as its code. */
export function briefly(call$: Observable<CallEvent>) {
  return call$.pipe(
    map((event) => (event.type === 'result' ? resultText(event.result) : 'p')),
    catchError((error) => throwError(() => error.code ?? error)),
  );
}

export async function resultOf(call$: Observable<CallEvent>) {
  const event = await lastValueFrom(call$);
  if (event.type !== 'result') throw new Error('The call ended without a result.');
  return event.result;
}

export const errorOf = (source$: Observable<unknown>) => failure(lastValueFrom(source$));
