import { Roster } from '../data/roster.js';

/** Work that goes on in the background, and that closing has to wait for. */
export class Pending {
  readonly #open = new Roster<Promise<unknown>>();

  readonly add = (work: Promise<unknown>): void => {
    const leave: () => void = this.#open.enter(work.catch(() => undefined).then(() => leave()));
  };

  /** Resolves when none is left, counting what is added meanwhile. */
  async settled(): Promise<void> {
    while (this.#open.size > 0) await Promise.all(this.#open.values());
  }
}
