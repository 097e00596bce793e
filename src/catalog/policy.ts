import { catchError, concat, concatWith, defer, distinctUntilChanged, NEVER, of, skip } from 'rxjs';
import { switchMap, take, type Observable } from 'rxjs';
import { hasCode, messageOf } from '../model/errors.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { sameItems } from '../data/values.js';
import type { Warn } from '../model/serverBehind.js';
import { warningTo } from '../model/warnings.js';
import { claimNames } from '../operators/claimNames.js';

const NO_TOOLS: readonly McpTool[] = Object.freeze([]);

/**
 * Applies operators so that policy fails closed and the catalog lives on: when one errors, the
 * catalog is empty until the source, which must replay, has a new list.
 */
export function applyPolicy(
  source$: Observable<readonly McpTool[]>,
  operators: readonly ToolOperator[],
  warn: Warn,
): Observable<readonly McpTool[]> {
  const all = [...operators, claimNames(false)];
  let applied$: Observable<readonly McpTool[]> | undefined;
  return defer(
    () =>
      (applied$ ??= all.reduce((tools$, operator) => operator(warningTo(warn, tools$)), source$)),
  ).pipe(
    catchError((error: unknown, again$) => {
      if (hasCode(error, 'duplicate-tool')) throw error;
      warn(
        `The catalog is empty until the next discovery, because an operator failed: ${messageOf(error)}`,
      );
      return concat(
        of(NO_TOOLS),
        source$.pipe(
          skip(1),
          take(1),
          switchMap(() => again$),
        ),
      );
    }),
    distinctUntilChanged(sameItems),
    // An operator that completes leaves its last list standing.
    concatWith(NEVER),
  );
}
