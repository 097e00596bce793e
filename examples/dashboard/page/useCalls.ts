import { useState } from 'react';
import { catchError, map, of, startWith, takeUntil } from 'rxjs';
import { resultText, type CallEvent, type CallProgress } from 'rxmcp';
import type { ToolEntry } from 'rxmcp/store';
import { failIfAskerGoes, mcp } from './mcp.js';

type Stage =
  | { state: 'running'; progress?: CallProgress }
  | { state: 'done' | 'failed' | 'cancelled'; text?: string };

export type Call = Stage & {
  id: number;
  tool: string;
  connection: string;
  args: object;
  cancel: () => void;
};

const MAX_ENDED = 20;
let lastId = 0;

const toStage = (event: CallEvent): Stage =>
  event.type === 'progress'
    ? { state: 'running', progress: event }
    : { state: event.result.isError ? 'failed' : 'done', text: resultText(event.result) };

/** Keeps the running calls, and those that ended last, however early they began. */
function withCall(calls: readonly Call[], call: Call): readonly Call[] {
  const all = [call, ...calls.filter(({ id }) => id !== call.id)];
  const dropped = all.filter(({ state }) => state !== 'running').slice(MAX_ENDED);
  return all.filter((other) => !dropped.includes(other));
}

/** The calls made from this page, the latest to change first. Unlike the store's, they keep their results. */
export function useCalls() {
  const [calls, setCalls] = useState<readonly Call[]>([]);

  function call({ name: tool, connection }: ToolEntry, args: object) {
    const id = ++lastId;
    const show = (stage: Stage) =>
      setCalls((calls) => withCall(calls, { ...stage, id, tool, connection, args, cancel }));
    const subscription = mcp
      .streamTool(tool, args)
      .pipe(
        takeUntil(failIfAskerGoes(connection)),
        map(toStage),
        startWith<Stage>({ state: 'running' }),
        catchError((error: Error) => of<Stage>({ state: 'failed', text: error.message })),
      )
      .subscribe(show);

    // Unsubscribing is all it takes to cancel the call at the server.
    function cancel() {
      subscription.unsubscribe();
      show({ state: 'cancelled' });
    }
  }

  return [calls, call] as const;
}
