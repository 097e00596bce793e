import {
  asyncScheduler,
  catchError,
  distinctUntilChanged,
  map,
  of,
  timer,
  type Observable,
} from 'rxjs';
import { resultText, type McpAsyncClient, type McpTool } from '../../src/index.js';

/** Runs `action` at a frame. */
export const at = (frame: number, action: () => unknown) =>
  void timer(frame).subscribe(() => void action());

/** Each list as its names, joined by spaces. */
export const names = (tools$: Observable<readonly McpTool[]>) =>
  tools$.pipe(map((tools) => tools.map(({ name }) => name).join(' ')));

/** A call as short texts: `p` for progress, the result's text, or `!` and the error's code. */
export const outcome = (call$: Observable<unknown>) =>
  call$.pipe(
    map((event) => (event.type === 'progress' ? 'p' : resultText(event.result ?? event))),
    catchError((error) => of(`!${error.code ?? error.message}`)),
  );

/** One connection's state, at each change. */
export const states = (mcp: McpAsyncClient, name: string) =>
  mcp.status$.pipe(
    map((status) => status[name]?.state),
    distinctUntilChanged(),
  );

/** Collects each value as `frame value`, and the end as `frame |` or `frame #code`. */
export function timeline(source$: Observable<unknown>) {
  const lines: string[] = [];
  const note = (text: unknown) => void lines.push(`${asyncScheduler.now()} ${text}`);
  source$.subscribe({
    next: note,
    error: (error) => note(`#${error.code}`),
    complete: () => note('|'),
  });
  return lines;
}

/** Collects a client's events of one type. */
export function eventsOf(source: Pick<McpAsyncClient, 'events$'>, type: string) {
  const events = [];
  source.events$.subscribe((event) => event.type === type && events.push(event));
  return events;
}

/** The present value of a stream that replays. */
export function now<T>(state$: Observable<T>) {
  let value: T;
  state$.subscribe((latest) => (value = latest)).unsubscribe();
  return value;
}

/** Marble values for a fake tool: `p` is progress and `r` the result, with the text `r`. */
export const CALL = {
  p: { type: 'progress', progress: 1 },
  r: { type: 'result', result: { content: [{ type: 'text', text: 'r' }] } },
} as const;
