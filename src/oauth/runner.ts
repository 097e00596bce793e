import type { FetchLike } from '@modelcontextprotocol/client';
import type { AuthSetup } from '../transports/http/auth.js';
import { settleWithin } from '../transports/goodbye.js';
import type { LinkHost } from '../transports/link.js';

/** How long `close()` waits for a step that may be about to get tokens. */
export const STEP_GRACE_MS = 30_000;

/** Runs a connection's OAuth work apart from its sessions, so that no timeout or reconnect cuts a token request short. */
export class Runner {
  readonly #closing = new AbortController();

  constructor(readonly setup: AuthSetup) {}

  /** Aborted when the client's `close()` has begun to wait for any of this work. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Runs `work` with an HTTP client of its own, and has `close()` wait for it as {@link Runner.keep} does. */
  run<T>(host: LinkHost, graceMs: number, work: (fetchFn: FetchLike) => Promise<T>): Promise<T> {
    const outcome = this.setup
      .httpClient(host)
      .then((client) => work(client.fetch).finally(() => client.close()));
    this.keep(host, graceMs, outcome);
    return outcome;
  }

  /** Has the client's `close()` wait for work, for at most `graceMs`. The work goes on after that. */
  keep(host: LinkHost, graceMs: number, outcome: Promise<unknown>): void {
    let onWait!: () => void;
    const graceOver = new Promise<void>((resolve) => {
      onWait = () => {
        this.#closing.abort(host.fault('closed', 'is closed.'));
        resolve(settleWithin(graceMs, outcome));
      };
    });
    this.setup.onWork(Promise.race([outcome, graceOver]), onWait);
  }
}
