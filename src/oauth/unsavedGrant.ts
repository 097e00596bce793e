import type { Grant } from './formats.js';
import type { Records } from './records.js';

const FIRST_RETRY_MS = 50;
/** Far less than the time that other processes give an unfinished refresh. */
const MAX_RETRY_MS = 1000;
/** How often a save is still tried once the client has closed: for about ten minutes. */
const TRIES_AFTER_CLOSE = 600;

/** What is to replace the grant that a refresh began with. */
interface Outcome {
  /** That grant, with the mark of this refresh. */
  readonly from: Grant;
  /** The new tokens or, if there are none, the old ones without the mark. */
  readonly to: Grant;
}

/** Whether nothing has happened to the stored grant that outranks the outcome. */
function isDue({ from, to }: Outcome, stored: Grant | undefined): boolean {
  return stored?.id === from.id && (to.id !== from.id || stored.refreshId === from.refreshId);
}

/** Holds the outcome of a refresh until the storage has taken it. The refresh token before it may be spent. */
export class UnsavedGrant {
  #outcome: Outcome | undefined;
  #isRetrying = false;

  /** @param onOrphan - Given new tokens whose user has signed out meanwhile. */
  constructor(private readonly onOrphan: (grant: Grant) => void) {}

  /** Whether there is an outcome to save, and nothing is at work on it. */
  get needsRetry(): boolean {
    return this.#outcome !== undefined && !this.#isRetrying;
  }

  hold(from: Grant, to: Grant): void {
    this.#outcome = { from, to };
  }

  /** The stored grant as it will be after the save. */
  over(stored: Grant | undefined): Grant | undefined {
    return this.#outcome && isDue(this.#outcome, stored) ? this.#outcome.to : stored;
  }

  /** Saves what is held, unless there has been a sign-out or a sign-in since. The caller has the lock. */
  async save(records: Records): Promise<void> {
    const outcome = this.#outcome;
    if (!outcome) return;
    const stored = await records.grant();
    if (isDue(outcome, stored)) await records.setGrant(outcome.to);
    else if (!stored && outcome.to.id !== outcome.from.id) this.onOrphan(outcome.to);
    this.#outcome = undefined;
  }

  /** Tries to save until it succeeds. Once the client is closing, it no longer keeps the process alive. */
  async retry(records: Records, closing: AbortSignal): Promise<void> {
    this.#isRetrying = true;
    let triesLeft = TRIES_AFTER_CLOSE;
    for (
      let ms = FIRST_RETRY_MS;
      this.#outcome && triesLeft > 0;
      ms = Math.min(ms * 2, MAX_RETRY_MS)
    ) {
      await new Promise((resolve) => {
        const timer: { unref?: () => unknown } = setTimeout(resolve, ms);
        if (closing.aborted) timer.unref?.();
      });
      if (closing.aborted) triesLeft--;
      if (this.#outcome) await records.lock(() => this.save(records)).catch(() => undefined);
    }
    this.#isRetrying = false;
  }
}
