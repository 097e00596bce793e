import type { CallToolResult } from '@modelcontextprotocol/client';
import { ReplaySubject, share, type Observable } from 'rxjs';
import { resultIn, type BridgedEvent } from './bridge.js';

/** If a run is stopped, the last output may reach a model. So one that is no result says that in its text. */
function outputOf(event: BridgedEvent): CallToolResult {
  if (event.type === 'result') return event.result;
  const content = [{ type: 'text', text: 'The tool has not finished. It may have run.' } as const];
  return event.type === 'waiting'
    ? {
        content: [{ type: 'text', text: 'The tool has not finished. It waits for a person.' }],
        waiting: event.call,
      }
    : { content, progress: event.progress };
}

/** Yields the latest output whenever its reader is ready, so that a slow reader gets no backlog. */
async function* latestOutputs(events$: Observable<BridgedEvent>, result: Promise<CallToolResult>) {
  let latest: BridgedEvent | undefined;
  let isOver = false;
  let wake = () => undefined as void;
  const subscription = events$.subscribe({
    next: (event) => {
      if (event.type !== 'result') latest = event;
      wake();
    },
    error: () => undefined,
  });
  const end = () => {
    isOver = true;
    wake();
  };
  result.then(end, end);
  try {
    while (latest || !isOver) {
      if (!latest) await new Promise<void>((resolve) => (wake = resolve));
      const event = latest;
      latest = undefined;
      if (event) yield outputOf(event);
    }
    yield await result;
  } finally {
    subscription.unsubscribe();
  }
}

/** What `execute` gives: the AI SDK reads it as a call's outputs, and code that calls `execute` itself awaits the result. */
export function outputsOf(events$: Observable<BridgedEvent>, name: string) {
  const shared$ = events$.pipe(
    share({
      connector: () => new ReplaySubject(1),
      resetOnError: false,
      resetOnComplete: false,
      resetOnRefCountZero: false,
    }),
  );
  const result = resultIn(shared$, name);
  result.catch(() => undefined);
  return Object.assign(result, { [Symbol.asyncIterator]: () => latestOutputs(shared$, result) });
}
