import { BehaviorSubject, EMPTY, Observable, switchMap } from 'rxjs';
import { after } from '../rx/time.js';

/** What keeps a connection awake: its requests, open questions and watched resources. */
export class Activity {
  readonly #busy = new BehaviorSubject(false);
  #users = 0;

  /** Counts as activity while subscribed. */
  readonly held$ = new Observable<never>(() => {
    this.count(1);
    return () => this.count(-1);
  });

  count(change: 1 | -1): void {
    const busy = (this.#users += change) > 0;
    if (busy !== this.#busy.value) this.#busy.next(busy);
  }

  /** Emits when there has been no activity for this long. */
  quietFor(ms: number): Observable<unknown> {
    return this.#busy.pipe(switchMap((busy) => (busy ? EMPTY : after(ms))));
  }
}
