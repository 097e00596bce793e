import { filter, firstValueFrom, map, of, ReplaySubject, Subject, takeUntil } from 'rxjs';
import { takeWhile, timeout, type Observable } from 'rxjs';
import { stringifyTyped } from '../data/json.js';
import { changeOf, HEARTBEAT_MS, NOTHING, type BackendState } from './wire.js';

const HEADERS = {
  'content-type': 'text/event-stream',
  // `no-transform` keeps compression from holding events back, and the last header does so for nginx's buffers.
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};

/**
 * Follows a state, and resolves with its server-sent events once it has a first value. An event is
 * made only when the reader asks for one, so a slow reader gets the latest state and no backlog.
 *
 * @param state$ - Ends the stream by completing or by emitting `undefined`.
 * @returns Nothing, if `state$` ends without a value. If it fails without one, this rejects.
 */
export async function eventStream(
  state$: Observable<BackendState | undefined>,
  onLaterError: (error: unknown) => void,
): Promise<Response | undefined> {
  const cancelled = new Subject<void>();
  const latest = new ReplaySubject<BackendState>(1);
  state$.pipe(takeWhile(Boolean), takeUntil(cancelled)).subscribe(latest);
  if (!(await firstValueFrom(latest, { defaultValue: undefined }))) return undefined;

  let isOver = false;
  latest.subscribe({
    complete: () => (isOver = true),
    error: (error: unknown) => {
      isOver = true;
      onLaterError(error);
    },
  });

  let sent = NOTHING;
  const nextEvent$ = latest.pipe(
    map((state) => ({ state, json: stringifyTyped(changeOf(sent, state)) })),
    filter(({ json }) => json !== '{}' || sent === NOTHING),
    timeout({ first: HEARTBEAT_MS, with: () => of({ state: sent, json: '{}' }) }),
  );
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const event = isOver ? undefined : await firstValueFrom(nextEvent$).catch(() => undefined);
        if (!event) return controller.close();
        sent = event.state;
        controller.enqueue(encoder.encode(`data: ${event.json}\n\n`));
      },
      cancel: () => cancelled.next(),
    },
    { highWaterMark: 0 },
  );
  return new Response(body, { headers: HEADERS });
}
