import { McpClientError, type McpErrorCode } from '../model/errors.js';
import type { ToolCall, ToolOperator } from '../model/tool.js';
import { excerpt } from '../data/text.js';
import { checkValue } from '../schema/checkValue.js';
import { interceptCalls } from './interceptCalls.js';
import { parseExact, stringifyExact } from '../data/json.js';
import { argumentProblem } from '../call/checkArguments.js';

function check({ tool, args }: ToolCall): void {
  const refusal = (code: McpErrorCode, reason: string) =>
    new McpClientError(code, `Tool "${tool.name}" was not called, because ${reason}`, {
      connection: tool.connection.name,
    });
  // What counts is what the server would get: no `undefined`, and dates as text.
  const problem = argumentProblem(args, tool.definition.inputSchema);
  if (problem) throw refusal('invalid-arguments', `its arguments are not JSON: ${problem}`);
  const sent = parseExact(stringifyExact(args));
  const { mismatch, skipped } = checkValue(tool.definition.inputSchema, sent, 'arguments');
  if (mismatch !== undefined) {
    const reason = `its arguments do not fit its input schema: ${excerpt(mismatch, 1000)}`;
    throw refusal('invalid-arguments', reason);
  }
  if (skipped.length > 0) {
    const rules = excerpt(skipped.join('; '), 1000);
    throw refusal('protocol', `its input schema cannot be used to check the arguments: ${rules}`);
  }
}

/**
 * Fails a call with `invalid-arguments`, without sending it, unless its arguments fit the tool's
 * input schema.
 *
 * @remarks
 * The message names the place and the rule, so that a model can correct itself. A schema is compiled
 * at its tool's first call. A call fails with `protocol` if a rule that matters to its arguments cannot
 * be used, or takes too much work.
 *
 * @example
 * ```ts
 * // The last runs first, so nobody is asked about a call that cannot work.
 * mcp.view(requireApproval(ask), validateArguments());
 * ```
 */
export function validateArguments(): ToolOperator {
  return interceptCalls((call, next) => {
    check(call);
    return next();
  });
}
