import { Roster } from '../data/roster.js';

/** Work that goes on in the background, and that closing has to wait for. */
export class Pending {
  /** Each entry begins the wait for one piece of work. */
  readonly #open = new Roster<() => Promise<unknown>>();

  /** @param onWait - Called when somebody waits for the work, which can then hurry. */
  readonly add = (work: Promise<unknown>, onWait?: () => void): void => {
    const done = work.catch(() => undefined).then(() => leave());
    const leave: () => void = this.#open.enter(() => {
      onWait?.();
      return done;
    });
  };

  get isEmpty(): boolean {
    return this.#open.size === 0;
  }

  /** Resolves when none is left, counting what is added meanwhile. */
  async settled(): Promise<void> {
    while (this.#open.size > 0) await Promise.all([...this.#open.values()].map((wait) => wait()));
  }
}
