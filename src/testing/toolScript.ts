import type { CallToolResult, CreateMessageRequestParams } from '@modelcontextprotocol/client';
import type { ElicitRequestParams } from '@modelcontextprotocol/client';
import { defer, map, of, takeWhile, tap, type Observable } from 'rxjs';
import type { CallEvent, CallProgress } from '../model/tool.js';

/** Ends a fake tool's run with questions, as a 2026-07-28 server does. See {@link inputRequired}. */
export interface FakeInputRequired {
  readonly type: 'input';
  readonly questions: Readonly<Record<string, ElicitRequestParams | CreateMessageRequestParams>>;
  readonly state?: string;
}

/** What a fake tool emits: a {@link CallEvent}, whose progress token may be left for the fake to fill in, or questions. */
export type FakeCallEvent = CallEvent | Omit<CallProgress, 'progressToken'> | FakeInputRequired;

/** What a fake tool gets when it is run again after {@link inputRequired}. */
export interface FakeRound {
  /** By the keys of the questions. */
  readonly answers: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  readonly state: string | undefined;
}

/** What a fake tool does with one request. `round` is given if that answers its questions. */
export type ToolScript = (
  args: Readonly<Record<string, unknown>>,
  meta: Readonly<Record<string, unknown>>,
  round?: FakeRound,
) => Observable<FakeCallEvent>;

/** One request that a fake received. */
export interface FakeCall {
  readonly tool: string;
  readonly args: object;
  /** The call's `_meta`. */
  readonly meta: Readonly<Record<string, unknown>>;
  /** Present if the request answers the tool's questions. */
  readonly round?: FakeRound;
  /** Whether the caller gave up before the call ended. */
  readonly cancelled: boolean;
}

/** The event that ends a call with this text. */
export function textResult(text: string): { type: 'result'; result: CallToolResult } {
  return { type: 'result', result: { content: [{ type: 'text', text }] } };
}

/**
 * The event with which a fake tool asks in an input round. The tool is then run again, with the answers and `state`.
 *
 * @param questions - By key: the params of an elicitation, or of sampling.
 * @example
 * ```ts
 * const buy: ToolScript = (_args, _meta, round) =>
 *   of(round ? textResult(`bought at ${round.state}`) : inputRequired({ sure: question }, '100'));
 * ```
 */
export function inputRequired(
  questions: FakeInputRequired['questions'],
  state?: string,
): FakeInputRequired {
  return { type: 'input', questions, ...(state !== undefined && { state }) };
}

/** Plays a script for one request, up to its reply or until `interrupt` fails it, and records the request. */
export function runScript(
  script: ToolScript | undefined,
  call: Omit<FakeCall, 'cancelled'>,
  calls: FakeCall[],
  interrupt = (events: Observable<FakeCallEvent>) => events,
): Observable<CallEvent | FakeInputRequired> {
  return defer(() => {
    const record = { ...call, cancelled: false };
    calls.push(record);
    const progressToken = (call.meta.progressToken as string | number | undefined) ?? calls.length;
    const args = call.args as Record<string, unknown>;
    let answered = false;
    return defer(() => script?.(args, call.meta, call.round) ?? of(textResult(call.tool))).pipe(
      interrupt,
      takeWhile((event) => event.type === 'progress', true),
      tap({
        next: (event) => (answered = event.type !== 'progress'),
        unsubscribe: () => (record.cancelled = !answered),
      }),
      map((event) => (event.type === 'progress' ? { ...event, progressToken } : event)),
    );
  });
}
