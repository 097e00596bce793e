import { EventSource, type ErrorEvent } from 'eventsource';
import { catchError, defer, map, Observable, of, repeat, scan, tap, timeout, timer } from 'rxjs';
import { backoffMs } from '../rx/backoff.js';
import { changeOf, HEARTBEAT_MS, NOTHING, parseChange, withChange } from './wire.js';
import type { BackendState, RemoteState } from './wire.js';

/** Sends a request to the handler. */
export type Send = (init: RequestInit) => Promise<Response>;

/** The state before the backend has been heard. It is frozen, because all stores share it. */
export const initialState: RemoteState = Object.freeze({
  link: 'connecting',
  connections: Object.freeze({}),
  tools: Object.freeze([]),
  calls: Object.freeze([]),
});

const REFUSALS: Record<number, RemoteState['refusal']> = { 401: 'unauthorized', 403: 'denied' };

/** The end of a stream, with the status of the response if that was the reason. */
interface Break {
  readonly isBreak: true;
  readonly status?: number;
}

/** The data of each event of one request. It errors with an `ErrorEvent` when the stream ends. */
function eventsOf(send: Send): Observable<string> {
  return new Observable((subscriber) => {
    // `send` has the real URL, which may be relative to something that only its `fetch` knows.
    const source = new EventSource('about:blank', { fetch: (_url, init) => send({ ...init }) });
    source.onmessage = ({ data }) => subscriber.next(data as string);
    source.onerror = (event) => subscriber.error(event);
    // After its error event, the source sets a timer to reconnect, which only a later `close` clears.
    return () => queueMicrotask(() => source.close());
  });
}

/** The backend's states and the breaks between them. `EventSource` alone would give up at a proxy's 502, and never notice a silent link. */
function statesAndBreaks(send: Send): Observable<BackendState | Break> {
  return defer(() => {
    let failures = 0;
    return eventsOf(send).pipe(
      timeout({ each: 3 * HEARTBEAT_MS }),
      map(parseChange),
      scan(withChange, NOTHING),
      tap(() => (failures = 0)),
      catchError((error: unknown) =>
        of<Break>({ isBreak: true, status: (error as ErrorEvent).code }),
      ),
      // The random part keeps the pages of a replica that has gone from all coming back at once.
      repeat({ delay: () => timer(backoffMs(++failures, 500, 5000) * (1 - Math.random() / 2)) }),
    );
  });
}

function advance(before: RemoteState, news: BackendState | Break): RemoteState {
  if ('isBreak' in news) {
    const refusal = REFUSALS[news.status ?? 0];
    return refusal ? { ...initialState, link: 'offline', refusal } : { ...before, link: 'offline' };
  }
  // A new stream sends copies of what the page has. Going by the difference keeps the originals.
  const { tools = before.tools, ...rest } = withChange(before, changeOf(before, news));
  return { link: news.tools ? 'live' : before.link, ...rest, tools };
}

const MEMBERS = ['link', 'refusal', 'connections', 'tools', 'calls'] as const;

/** A backend's state over time. It reconnects for as long as it is subscribed. */
export function remoteStates(send: Send): Observable<RemoteState> {
  return statesAndBreaks(send).pipe(
    scan((before, news) => {
      const next = advance(before, news);
      return MEMBERS.every((key) => next[key] === before[key]) ? before : next;
    }, initialState),
  );
}
