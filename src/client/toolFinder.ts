import { finalize, ignoreElements, of, takeUntil, takeWhile, type Observable } from 'rxjs';
import type { CatalogCache } from '../catalog/catalogCache.js';
import type { Connection } from '../connection/connection.js';
import { isStarting } from '../connection/snapshot.js';
import { after, now } from '../rx/time.js';
import type { ClientSetup } from './toSetup.js';

/** How a client has its servers' tools found. */
export interface FindingPolicy {
  /** Whether a cached server is connected before it is used. */
  readonly isEager: boolean;
  /** The longest that a listing waits for a server. */
  readonly startupWaitMs: number;
}

/** Sees to it that one connection's tools become known: from the cache if it has them, or else from the server. */
export class ToolFinder {
  #cacheState: 'unread' | 'reading' | 'read' = 'unread';
  /** Until when a listing waits for a server that was down when it went to sleep. */
  #waitsUntil: number | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly cache: CatalogCache | undefined,
    private readonly policy: FindingPolicy,
  ) {}

  /** Notes that the tools are being read. It may give a stream to wait for: of a look for a sign-in, or of a new try to list them. */
  noteUse(setup: ClientSetup): Observable<never> | undefined {
    const { connection } = this;
    const { state, error } = connection.snapshot;
    if (state === 'idle' && error) this.#waitsUntil = now() + this.policy.startupWaitMs;
    this.find(setup);
    connection.snapshot.lease?.refreshIfStale('tools');
    return connection.lookForSignIn() ?? this.#newTry();
  }

  find(setup: ClientSetup): void {
    const { connection, cache } = this;
    if (connection.snapshot.isListed || this.#cacheState === 'reading') return;
    if (!cache || this.#cacheState === 'read') return connection.wake();
    let isRestored = false;
    const afterwards = () => {
      this.#cacheState = 'read';
      if (!isRestored) connection.wake();
    };
    this.#cacheState = 'reading';
    cache
      .read(setup)
      .pipe(finalize(afterwards))
      .subscribe(({ initializeResult, tools, signInId }) => {
        // A server may list nothing while it starts, and no call of a tool would ever wake it again.
        const isInDoubt = tools.length === 0 && initializeResult.capabilities.tools !== undefined;
        isRestored = setup === connection.setup && !isInDoubt;
        if (isRestored) connection.restore(initializeResult, tools, signInId);
      });
    if (this.policy.isEager) connection.wake();
  }

  /** Drops the cached tools, which may be another account's. Emits when that is done. */
  dropCache(): Observable<unknown> {
    this.#cacheState = 'read';
    return this.cache?.drop() ?? of(undefined);
  }

  /** Completes when the server has been tried again, or has had its time. */
  #newTry(): Observable<never> | undefined {
    if (this.#waitsUntil === undefined) return undefined;
    const { snapshot, snapshot$ } = this.connection;
    const leftMs = this.#waitsUntil - now();
    if (leftMs <= 0 || !isStarting(snapshot)) return (this.#waitsUntil = undefined);
    return snapshot$.pipe(takeWhile(isStarting), ignoreElements(), takeUntil(after(leftMs)));
  }
}
