import { repeat, tap, timer, type Observable } from 'rxjs';
import type { EventBatch } from '../model/extensions.js';
import { MAX_TIMER_MS } from '../rx/time.js';
import type { Position } from './position.js';

/** The shortest wait between polls, whatever the server asks for. */
const MIN_POLL_MS = 1000;

/** Polls for ever: at once while the server has more, and else after the wait that it names. */
export function polling(poll$: Observable<EventBatch>, position: Position): Observable<EventBatch> {
  let waitMs = 0;
  return poll$.pipe(
    tap((batch) => {
      const { hasMore, nextPollMs = 0 } = batch;
      if (hasMore) waitMs = position.isAdvancedBy(batch) ? 0 : MIN_POLL_MS;
      else waitMs = Math.min(Math.max(nextPollMs, MIN_POLL_MS), MAX_TIMER_MS);
    }),
    repeat({ delay: () => timer(waitMs) }),
  );
}
