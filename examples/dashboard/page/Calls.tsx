import { useState } from 'react';
import { catchError, map, of, startWith } from 'rxjs';
import { resultText, type CallEvent, type CallProgress } from 'rxmcp';
import { mcp } from './mcp.js';

type Stage =
  | { state: 'running'; progress?: CallProgress }
  | { state: 'done' | 'failed' | 'cancelled'; text?: string };

type Call = Stage & { id: number; tool: string; cancel: () => void };

const MAX_FINISHED = 20;
let lastId = 0;

const toStage = (event: CallEvent): Stage =>
  event.type === 'progress'
    ? { state: 'running', progress: event }
    : { state: event.result.isError ? 'failed' : 'done', text: resultText(event.result) };

/** The calls made from this page, newest first. Unlike the store's `calls`, they keep their results. */
export function useCalls() {
  const [calls, setCalls] = useState<readonly Call[]>([]);

  function call(tool: string, args: object) {
    const id = ++lastId;
    const show = (stage: Stage) =>
      setCalls((calls) =>
        [{ ...stage, id, tool, cancel }, ...calls.filter((other) => other.id !== id)]
          .sort((a, b) => b.id - a.id)
          .filter(({ state }, at) => state === 'running' || at < MAX_FINISHED),
      );
    const subscription = mcp
      .streamTool(tool, args)
      .pipe(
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

function Progress({ progress, cancel }: { progress?: CallProgress; cancel: () => void }) {
  const share = progress?.total ? progress.progress / progress.total : undefined;
  return (
    <div className="progress">
      <progress value={share} />
      <button onClick={cancel}>Cancel</button>
      <small>
        {progress?.message ?? 'Waiting for the server'}
        {share !== undefined && ` · ${Math.round(share * 100)}%`}
      </small>
    </div>
  );
}

export function Calls({ calls }: { calls: readonly Call[] }) {
  return (
    <section className="panel calls" aria-label="Calls">
      <h2>Calls</h2>
      <ul>
        {calls.map((call) => (
          <li key={call.id}>
            <code>{call.tool}</code>
            <span className={`badge ${call.state}`}>{call.state}</span>
            {call.state === 'running' ? <Progress {...call} /> : call.text && <p>{call.text}</p>}
          </li>
        ))}
      </ul>
      {calls.length === 0 && <p className="empty">Call a tool to see its progress here.</p>}
    </section>
  );
}
