import type { CallToolResult, StandardSchemaV1 } from '@modelcontextprotocol/client';
import type { Errors } from 'io-ts';
import { concatMap, map, of, throwError, type Observable } from 'rxjs';
import { fromAnswer } from '../rx/answer.js';
import { describeErrors, describeIssue } from '../data/decoding.js';
import { McpClientError } from '../model/errors.js';
import { resultText } from '../model/resultText.js';
import type { CallEvent, CallProgress } from '../model/tool.js';
import { excerpt } from '../data/text.js';
import { parseExact } from '../data/json.js';

/** An io-ts codec, or a Standard Schema such as one of Zod, Valibot or ArkType. */
export type ResultCodec<T> =
  | StandardSchemaV1<unknown, T>
  | {
      /** As io-ts has it. */
      decode(
        input: unknown,
      ):
        | { readonly _tag: 'Left'; readonly left: Errors }
        | { readonly _tag: 'Right'; readonly right: T };
    };

/** What {@link decodeResult} emits: for `callTool` the value; for `streamTool` the events, with `value` on the last. */
export type Decoded<Input, T> = [Input] extends [CallEvent]
  ? CallProgress | { readonly type: 'result'; readonly result: CallToolResult; readonly value: T }
  : T;

function validate<T>(codec: ResultCodec<T>, input: unknown) {
  return fromAnswer<StandardSchemaV1.Result<T>>(() => {
    if ('~standard' in codec) return codec['~standard'].validate(input);
    const outcome = codec.decode(input);
    if (outcome._tag === 'Right') return { value: outcome.right };
    return { issues: describeErrors(outcome.left).map((message) => ({ message })) };
  });
}

/** The ways to read a result, best first. The text `42` may be meant as a number or as a string. */
function readings(result: CallToolResult): unknown[] {
  if (result.structuredContent !== undefined) return [result.structuredContent];
  const text = resultText(result);
  try {
    return [parseExact(text), text];
  } catch {
    return [text];
  }
}

function decodeFirst<T>(
  codec: ResultCodec<T>,
  [input, ...others]: unknown[],
  firstIssues?: readonly StandardSchemaV1.Issue[],
): Observable<T> {
  return validate(codec, input).pipe(
    concatMap((outcome) => {
      if (!outcome.issues) return of(outcome.value);
      const issues = firstIssues ?? outcome.issues;
      if (others.length > 0) return decodeFirst(codec, others, issues);
      const reasons = excerpt(issues.map(describeIssue).join('; '), 1000);
      const message = `The tool's result does not fit the codec: ${reasons}`;
      return throwError(() => new McpClientError('protocol', message, { cause: issues }));
    }),
  );
}

/**
 * Decodes the result of `callTool` or `streamTool` into a typed value.
 *
 * @remarks
 * It reads `structuredContent` or, without that, the text: as JSON, then as it is. A value that does
 * not fit fails with `protocol`. A result with `isError` fails with `tool-error`, and is its `cause`.
 *
 * @example
 * ```ts
 * mcp.callTool('forecast', { city }).pipe(decodeResult(t.type({ celsius: t.number })));
 * ```
 */
export function decodeResult<T>(
  codec: ResultCodec<T>,
): <Input extends CallToolResult | CallEvent>(
  source: Observable<Input>,
) => Observable<Decoded<Input, T>> {
  const decode = (result: CallToolResult) => {
    if (!result.isError) return decodeFirst(codec, readings(result));
    const message = resultText(result) || 'The tool failed, and gave no reason.';
    return throwError(() => new McpClientError('tool-error', message, { cause: result }));
  };
  const step = (input: CallToolResult | CallEvent): Observable<unknown> => {
    // Not by `type`: a server may put any key in a result.
    if ('content' in input) return decode(input);
    if (input.type !== 'result') return of(input);
    return decode(input.result).pipe(map((value) => ({ ...input, value })));
  };
  return <Input extends CallToolResult | CallEvent>(source: Observable<Input>) =>
    source.pipe(concatMap(step)) as Observable<Decoded<Input, T>>;
}
