import { firstValueFrom, race } from 'rxjs';
import { afterSilence } from '../rx/time.js';

/** How long a closing session waits for each of its last words to arrive. */
export const GOODBYE_MS = 1000;

/** Waits for work to settle either way, but for no longer than `ms`. A stall of the host does not count. */
export async function settleWithin(ms: number, work: Promise<unknown>): Promise<void> {
  await firstValueFrom(race(Promise.allSettled([work]), afterSilence(ms)));
}
