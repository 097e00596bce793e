import type { Run } from './run.js';

/** How long, and how many, runs wait in memory for a modern host's answers. */
const MAX_WAIT_MS = 3_600_000;
const MAX_WAITING = 1000;

interface Waiting {
  readonly run: Run<unknown>;
  /** Who may go on with it, and with which request. */
  readonly ticket: string;
  /** The server through which it was parked, where that lasts as long as its host does. */
  readonly owner: object | undefined;
  readonly timer: ReturnType<typeof setTimeout>;
}

/** What the servers of one client hold between two requests of a host. Over HTTP, each request meets another server. */
export class WaitingRoom {
  /** What takes the reply to each question that a legacy host has been sent, by the id of that request. */
  readonly replies = new Map<
    unknown,
    (reply: { result?: unknown; error?: { message: string } }) => void
  >();
  readonly #runs = new Map<string, Waiting>();

  /** Keeps a run until it is taken. If it waits too long, or too many come after it, it is cancelled. */
  park(state: string, waiting: Omit<Waiting, 'timer'>): void {
    const [oldest] = this.#runs.keys();
    if (oldest !== undefined && this.#runs.size >= MAX_WAITING) this.#remove(oldest)?.cancel();
    const timer = setTimeout(() => this.#remove(state)?.cancel(), MAX_WAIT_MS);
    // An answer that never comes must not keep the process alive. Only Node's timers would.
    (timer as Partial<NodeJS.Timeout>).unref?.();
    this.#runs.set(state, { ...waiting, timer });
  }

  /** Gives a run to the holder of its ticket. Anyone else leaves it waiting. */
  take(state: string, ticket: string): Run<unknown> | undefined {
    return this.#runs.get(state)?.ticket === ticket ? this.#remove(state) : undefined;
  }

  /** Cancels the runs of a host that has left. */
  clear(owner: object): void {
    for (const [state, waiting] of this.#runs)
      if (waiting.owner === owner) this.#remove(state)?.cancel();
  }

  #remove(state: string): Run<unknown> | undefined {
    const waiting = this.#runs.get(state);
    this.#runs.delete(state);
    clearTimeout(waiting?.timer);
    return waiting?.run;
  }
}
