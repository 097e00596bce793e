import { BehaviorSubject, Observable, type Unsubscribable } from 'rxjs';
import { change } from '../rx/changes.js';
import type { McpClientError } from '../model/errors.js';
import { advance, IDLE, type Step } from './snapshot.js';

/**
 * Folds a connection's steps into its snapshots, as `switchAll` and `scan` would, but holds no
 * subscriber while the connection sleeps.
 */
export class Machine {
  /** Replays, and completes after the state `closed`. */
  readonly snapshots = new BehaviorSubject(IDLE);
  /** Whether it is unstarted or asleep. */
  isAsleep = true;
  #isClosed = false;
  #run: Unsubscribable | undefined;

  /** Takes a step that belongs to no run. */
  take(step: Step): void {
    if (!this.#isClosed) this.#advance(step);
  }

  /** Follows these steps in place of the run before. */
  start(steps$: Observable<Step>): void {
    this.isAsleep = false;
    if (this.#isClosed) return;
    new Observable<Step>((run) => {
      const before = this.#run;
      this.#run = run;
      run.add(() => this.#run === run && (this.#run = undefined));
      // A handler that this cancels may close or reconnect, which ends the new run too.
      before?.unsubscribe();
      run.next({ type: 'start' });
      if (!run.closed) steps$.subscribe(run);
    }).subscribe((step) => {
      this.isAsleep = step.type === 'sleep';
      this.#advance(step);
    });
  }

  close(error: McpClientError): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#run?.unsubscribe();
    this.#advance({ type: 'close', error });
  }

  #advance(step: Step): void {
    change(() => {
      const { snapshots } = this;
      const next = advance(snapshots.value, step);
      if (next !== snapshots.value) snapshots.next(next);
      if (step.type === 'close') snapshots.complete();
    });
  }
}
