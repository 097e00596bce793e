import type { CallToolResult } from '@modelcontextprotocol/client';
import { defer, map, of, takeWhile, tap, type Observable } from 'rxjs';
import type { CallEvent, CallProgress } from '../model/tool.js';

/** A {@link CallEvent} whose progress token may be left for the fake to fill in. */
export type FakeCallEvent = CallEvent | Omit<CallProgress, 'progressToken'>;

/** What a fake tool does with one call. */
export type ToolScript = (
  args: Readonly<Record<string, unknown>>,
  meta: Readonly<Record<string, unknown>>,
) => Observable<FakeCallEvent>;

/** One call that a fake received. */
export interface FakeCall {
  readonly tool: string;
  readonly args: object;
  /** The call's `_meta`. */
  readonly meta: Readonly<Record<string, unknown>>;
  /** Whether the caller gave up before the call ended. */
  readonly cancelled: boolean;
}

/** The event that ends a call with this text. */
export function textResult(text: string): { type: 'result'; result: CallToolResult } {
  return { type: 'result', result: { content: [{ type: 'text', text }] } };
}

/** Plays a script for one call, up to its result or until `interrupt` fails it, and records the call. */
export function runScript(
  script: ToolScript | undefined,
  call: Omit<FakeCall, 'cancelled'>,
  calls: FakeCall[],
  interrupt = (events: Observable<FakeCallEvent>) => events,
): Observable<CallEvent> {
  return defer(() => {
    const record = { ...call, cancelled: false };
    calls.push(record);
    const progressToken = (call.meta.progressToken as string | number | undefined) ?? calls.length;
    const args = call.args as Record<string, unknown>;
    let answered = false;
    return defer(() => script?.(args, call.meta) ?? of(textResult(call.tool))).pipe(
      interrupt,
      takeWhile((event) => event.type !== 'result', true),
      tap({
        next: (event) => (answered = event.type === 'result'),
        unsubscribe: () => (record.cancelled = !answered),
      }),
      map((event) => (event.type === 'progress' ? { ...event, progressToken } : event)),
    );
  });
}
