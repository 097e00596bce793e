import { AsyncSubject, catchError, concatAll, defer, EMPTY, firstValueFrom, map } from 'rxjs';
import { retry, Subject, switchMap, takeUntil, tap, timer, type Observable } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import { backoffMs } from '../rx/backoff.js';
import type { Edit, Loaded } from './callStore.js';
import type { Home } from './home.js';
import { clock, type StoredCall } from './storedCall.js';

/** How often a runner shows that it is alive. */
export const HEARTBEAT_MS = 2000;
/** How long after its last sign of life a runner is taken for dead. */
export const LEASE_MS = 10_000;
const FIRST_RETRY_MS = 100;
const MAX_RETRY_MS = 2000;
/** How long a client that has closed goes on trying to save. */
const CLOSING_MS = 5000;

/** Says that a runner has a call from now on. */
export const leaseFor = (id: string): StoredCall['runner'] => ({ id, until: clock() + LEASE_MS });

/** One runner's writes, in order. None changes a call that has gone to another runner. */
export class RunnerWrites {
  readonly #queue = new Subject<Observable<unknown>>();
  readonly #done = new AsyncSubject<void>();
  #latest: Loaded;
  #waiting = 0;
  #onFailure: (() => void) | undefined;

  constructor(
    private readonly home: Home,
    from: Loaded,
    private readonly id: string,
  ) {
    this.#latest = from;
    this.#queue.pipe(concatAll()).subscribe({
      complete: () => {
        home.store.cells.runners.delete(id);
        this.#done.next();
        this.#done.complete();
      },
    });
  }

  /** Writes once, and fails if the storage does or the call is no longer this runner's. */
  tryOnce(edit: Edit): Observable<StoredCall> {
    return defer(() => this.#enqueue(this.#write(edit))).pipe(
      map(({ call }) => {
        if (call?.runner?.id === this.id) return call;
        throw new McpClientError('storage', 'Another process has taken the call over.');
      }),
    );
  }

  /** Writes at once, and again until the storage is back. Subscribe only for the outcome. */
  save(edit: Edit): Observable<Loaded> {
    const givenUp$ = this.home.closed$.pipe(switchMap(() => timer(CLOSING_MS)));
    const delay = (_: unknown, failures: number) => {
      this.#onFailure?.();
      return timer(backoffMs(failures, FIRST_RETRY_MS, MAX_RETRY_MS));
    };
    return this.#enqueue(this.#write(edit).pipe(retry({ delay }), takeUntil(givenUp$)));
  }

  /** Every write renews the lease, so this one is needed only if no other is waiting. */
  showLife(): void {
    if (this.#waiting === 0) this.save((call) => ({ ...call }));
  }

  /** Makes the last write. `onUnsaved` gets the call as it will be, if that has to wait for the storage. */
  finish(edit: Edit, onUnsaved?: (call: StoredCall) => void): void {
    this.#onFailure = () => {
      const { call } = this.#latest;
      if (call) onUnsaved?.(edit(call));
    };
    this.save(edit);
    this.#queue.complete();
  }

  /** Resolves after the last write, if the runner is ending now. */
  async settled(): Promise<void> {
    // The end of its call and the last write are in one synchronous run, in either order.
    await Promise.resolve();
    if (this.#onFailure) await firstValueFrom(this.#done);
  }

  #write(edit: Edit): Observable<Loaded> {
    const ifMine: Edit = (call) => {
      if (call.runner?.id === this.id) {
        const next = edit(call);
        return next.runner && next !== call ? { ...next, runner: leaseFor(this.id) } : next;
      }
      const isLate =
        call.ending && 'lostRunner' in call.ending && call.ending.lostRunner === this.id;
      const next = isLate ? edit(call) : call;
      return next.ending?.state === 'done' ? next : call;
    };
    return defer(() => this.home.store.update(this.#latest, ifMine)).pipe(
      tap((loaded) => (this.#latest = loaded)),
    );
  }

  #enqueue(write$: Observable<Loaded>): Observable<Loaded> {
    const outcome = new AsyncSubject<Loaded>();
    this.#waiting++;
    this.#queue.next(
      write$.pipe(
        tap({
          next: (loaded) => outcome.next(loaded),
          error: (error: unknown) => outcome.error(error),
          complete: () => outcome.complete(),
          finalize: () => this.#waiting--,
        }),
        catchError(() => EMPTY),
      ),
    );
    return outcome;
  }
}
