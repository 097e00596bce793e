import { concat, concatMap, defer, distinctUntilChanged, EMPTY, filter, finalize } from 'rxjs';
import { identity, ignoreElements, map, merge, of, repeat, retry, share, Subject } from 'rxjs';
import { catchError, delay, switchMap, takeWhile, tap, timeout, timer } from 'rxjs';
import type { Observable } from 'rxjs';
import { excerpt } from '../data/text.js';
import { sameData } from '../data/values.js';
import type { ToolContext } from '../index.js';
import { closedError, McpClientError } from '../model/errors.js';
import { isCheckpoint } from '../model/stage.js';
import type { Edit, Loaded } from './callStore.js';
import { cancelledAt, interrupted } from './endings.js';
import type { Home } from './home.js';
import { hasEnded } from './insides.js';
import { Runner, WATCH_AFTER_MS } from './runner.js';
import { LEASE_MS, leaseFor } from './runnerWrites.js';
import { clock, ended, openQuestions, shown, type StoredCall } from './storedCall.js';
import type { DurableCall } from './types.js';

/** How long a process that cannot go on with a call waits for one that can, and for a storage that has failed. */
const PATIENCE_MS = 1000;

/** The error for an id that a key does not have. */
export function unknownCall(id: string): McpClientError {
  const message = `There is no call "${excerpt(String(id))}". It may be another key's, or have expired.`;
  return new McpClientError('unknown-call', message);
}

/** How long a call's runner still counts as alive: for good if it is in this process. */
export function runnerLivesMs({ store: { cells } }: Home, { runner }: StoredCall): number {
  if (!runner) return 0;
  if (cells.runners.has(runner.id)) return Infinity;
  return cells.isLocal ? 0 : Math.max(runner.until - clock(), 0);
}

/** A call as it is without a runner that has died. If its request was with the server, nobody can go on with it. */
export function withoutDeadRunner(home: Home, call: StoredCall): StoredCall {
  const { runner, ...rest } = call;
  if (!runner || runnerLivesMs(home, call) > 0) return call;
  if (call.position && !isCheckpoint(call.position.stage))
    return ended(call, call.isCancelling ? cancelledAt(call.position) : interrupted(runner.id));
  // Its open questions were asked in its own session. The next runner is asked them again.
  return { ...rest, questions: call.questions.filter(({ answer }) => answer !== undefined) };
}

/** Whether a call could go on, and no process is working on it. */
const isOrphan = (call: StoredCall) =>
  !call.ending && !call.runner && (call.isCancelling ?? openQuestions(call).length === 0);

/** One subscriber's part in one call: it watches the call, and runs it whenever no process does. */
export class Joining {
  readonly #news = new Subject<StoredCall>();
  /** The runner that it has started last. */
  #runnerId: string | undefined;

  /** @param context - What this process has of the call's context. Only its `exchange` counts, since the rest is stored. */
  constructor(
    private readonly home: Home,
    private readonly context: ToolContext | undefined,
  ) {}

  /**
   * Makes a write, which may name a new runner, and then emits the call's states. Unsubscribing stops
   * neither the write nor the runner.
   */
  after(write: (runnerId: string) => Observable<Loaded>): Observable<DurableCall> {
    return this.#writeAndRun(write).pipe(concatMap((loaded) => this.#watch(loaded)));
  }

  /** Changes a call, and in the same write gives it to a runner if it can then go on. */
  takeOver(from: Loaded, runnerId: string, edit: Edit = identity): Observable<Loaded> {
    return this.home.store.update(from, (before) => {
      const call = edit(withoutDeadRunner(this.home, before));
      if (!isOrphan(call)) return call;
      // Only a task has to be cancelled at its server.
      if (call.isCancelling && call.position?.stage.type !== 'task')
        return ended(call, cancelledAt(call.position));
      return this.#lacksExchange(call) ? call : { ...call, runner: leaseFor(runnerId) };
    });
  }

  /** Emits the call as it was written, and then starts the runner if the call names it. */
  #writeAndRun(write: (runnerId: string) => Observable<Loaded>): Observable<Loaded> {
    return defer(() => {
      const { runners } = this.home.store.cells;
      const id = crypto.randomUUID();
      let isNamed = false;
      // It counts as alive from before the write, which other watchers see at once.
      runners.add(id);
      return write(id).pipe(
        concatMap((loaded) => {
          const { call } = loaded;
          if (call?.runner?.id !== id) return of(loaded);
          isNamed = true;
          this.#runnerId = id;
          return of(loaded).pipe(tap({ complete: () => this.#run({ ...loaded, call }, id) }));
        }),
        finalize(() => isNamed || runners.delete(id)),
        share({ resetOnRefCountZero: false }),
      );
    });
  }

  #run(from: Loaded & { readonly call: StoredCall }, id: string): void {
    const { context, needsExchange } = from.call;
    const exchange = this.context?.exchange;
    const runner = new Runner(this.home, from, id, {
      stalled: (error) => this.#news.error(error),
      unsaved: (call) => this.#news.next(call),
    });
    runner.start(needsExchange ? { ...context, exchange } : context);
  }

  #watch(first: Loaded): Observable<DurableCall> {
    const { store, closed$ } = this.home;
    const id = this.#runnerId;
    // A runner of its own reports what closing means for the call.
    const closing = ({ runner }: StoredCall) =>
      closed$.pipe(
        filter(() => !runner || runner.id !== this.#runnerId),
        map(() => {
          throw closedError();
        }),
      );
    const stored$ = store.watch(first, id === undefined ? 0 : WATCH_AFTER_MS).pipe(
      switchMap((loaded) => {
        const { call } = loaded;
        if (!call) throw unknownCall(loaded.id);
        return concat(of(call), merge(closing(call), this.#tend(loaded, call)));
      }),
    );
    return merge(this.#news, stored$).pipe(
      map(shown),
      distinctUntilChanged(sameData),
      takeWhile((call) => !hasEnded(call), true),
    );
  }

  /** Takes the call over when its runner has died, or at once if it has none and could go on. */
  #tend(loaded: Loaded, call: StoredCall): Observable<never> {
    if (runnerLivesMs(this.home, call) === Infinity || !(call.runner ?? isOrphan(call)))
      return EMPTY;
    if (isOrphan(call) && this.#lacksExchange(call)) {
      const message = `The call "${excerpt(call.id)}" began with context.exchange, which is never stored. It goes on where the context option of durableCalls gives one.`;
      return timer(PATIENCE_MS).pipe(
        map(() => {
          throw new McpClientError('config', message);
        }),
      );
    }
    const deathOfRunner$ = defer(() => {
      const livesMs = runnerLivesMs(this.home, call);
      if (livesMs === 0) return of(0);
      return timer(livesMs).pipe(concatMap(() => this.#afterAnyOutage(call.id)));
    });
    // Any change of the call ends this, so it is repeated only if the storage has failed or a timer was early.
    return deathOfRunner$.pipe(
      concatMap(() => this.#writeAndRun((id) => this.takeOver(loaded, id))),
      retry({ delay: PATIENCE_MS }),
      repeat({ delay: PATIENCE_MS }),
      ignoreElements(),
    );
  }

  /** A runner cannot show life while the storage is down, so it gets time for that when the storage is back. */
  #afterAnyOutage(id: string): Observable<unknown> {
    const read$ = this.home.store.load(id);
    return read$.pipe(
      timeout(PATIENCE_MS),
      catchError(() => read$.pipe(retry({ delay: PATIENCE_MS }), delay(LEASE_MS))),
    );
  }

  #lacksExchange({ needsExchange }: StoredCall): boolean {
    return needsExchange === true && this.context?.exchange === undefined;
  }
}
