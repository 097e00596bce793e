import { now } from '../rx/time.js';
import { backoffMs } from '../rx/backoff.js';

/** The wait before a stream that has ended is opened again, unless the server names one. */
const REOPEN_MS = 100;
const MAX_REOPEN_MS = 30_000;
/** A stream has to last this long for the wait to start over, so one that keeps ending is asked for ever less often. */
const STABLE_MS = 5000;

/** The waits between the openings of one stream. */
export class ReopenDelay {
  #openedAt = 0;
  #reopenings = 0;

  opening(): void {
    this.#openedAt = now();
  }

  /** @param wasUseful - Starts the wait over, however short the stream was. */
  nextMs(wasUseful = false): number {
    if (wasUseful || now() - this.#openedAt >= STABLE_MS) this.#reopenings = 0;
    return backoffMs(++this.#reopenings, REOPEN_MS, MAX_REOPEN_MS);
  }
}
