import { BehaviorSubject, Observable, type Unsubscribable } from 'rxjs';
import type { McpClientError } from '../model/errors.js';
import { isolated, type ChangeQueue } from '../rx/changeQueue.js';
import { advance, IDLE, type Transition } from './snapshot.js';

/**
 * Folds a connection's transitions into its snapshots. `switchAll` and `scan` would do that too, but
 * they leave a stray session if ending one run starts another, and hold 10 kB while the connection sleeps.
 */
export class ConnectionState {
  /** Replays, and completes after the state `closed`. */
  readonly snapshots = new BehaviorSubject(IDLE);
  /** Whether it is unstarted or asleep. */
  isAsleep = true;
  #isClosed = false;
  #run: Unsubscribable | undefined;

  constructor(private readonly queue: ChangeQueue) {}

  /** Takes a transition that belongs to no run. */
  take(transition: Transition): void {
    if (!this.#isClosed) this.#advance(transition);
  }

  /** Follows these transitions in place of the run before. */
  start(transitions$: Observable<Transition>): void {
    this.isAsleep = false;
    if (this.#isClosed) return;
    new Observable<Transition>((run) => {
      const before = this.#run;
      this.#run = run;
      run.add(() => this.#run === run && (this.#run = undefined));
      // A handler that this cancels may close or reconnect, which ends the new run too.
      isolated(() => before?.unsubscribe());
      run.next({ type: 'start' });
      if (!run.closed) transitions$.subscribe(run);
    }).subscribe((transition) => {
      this.isAsleep = transition.type === 'sleep';
      this.#advance(transition);
    });
  }

  close(error: McpClientError): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    isolated(() => this.#run?.unsubscribe());
    this.#advance({ type: 'close', error });
  }

  #advance(transition: Transition): void {
    this.queue.change(() => {
      const { snapshots } = this;
      const next = advance(snapshots.value, transition);
      if (next !== snapshots.value) snapshots.next(next);
      if (transition.type === 'close') snapshots.complete();
    });
  }
}
