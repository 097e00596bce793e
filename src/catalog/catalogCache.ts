import type { Tool } from '@modelcontextprotocol/client';
import { catchError, concat, concatAll, concatMap, defaultIfEmpty, defer, EMPTY } from 'rxjs';
import { filter, from, last, map, merge, of, ReplaySubject, Subject, take } from 'rxjs';
import { connectable, lastValueFrom, type Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import type { Lease } from '../connection/lease.js';
import { isPending } from '../rx/answer.js';
import { messageOf } from '../model/errors.js';
import { decodeStored, encodeStored, storageKey, type StorageOptions } from '../model/storage.js';
import { afterSilence } from '../rx/time.js';
import { CATALOG_FORMAT, fromCached, toCached, type Listing } from './cachedCatalog.js';
import type { ClientSetup } from '../client/toSetup.js';

/** How long the storage may take for one step. */
const PATIENCE_MS = 2000;

/** A key that holds nothing, or a value of ours. */
interface Slot {
  readonly key: string;
  readonly text?: unknown;
  readonly listing?: Listing;
  readonly signInId?: string;
}

/** One step of the storage. With a storage that answers at once, so does this. */
function step(run: () => unknown): Observable<unknown> {
  return defer(() => {
    const answer = run();
    if (!isPending(answer)) return of(answer);
    const late$ = afterSilence(PATIENCE_MS).pipe(
      map(() => {
        throw new Error(`it gave no answer within ${PATIENCE_MS} ms`);
      }),
    );
    return merge(from(answer), late$).pipe(take(1));
  });
}

/** One connection's tools in a storage. Its steps run in order, and one that fails is a warning. */
export class CatalogCache {
  readonly #tasks = new Subject<Observable<unknown>>();
  #pendingWrite: (() => Observable<unknown>) | undefined;

  /** @param onWork - Told of each task, so that the client's `close()` can wait for it. */
  constructor(
    private readonly options: StorageOptions,
    private readonly connection: Connection,
    private readonly onWork: (work: Promise<unknown>) => void,
  ) {
    this.#tasks.pipe(concatAll()).subscribe();
  }

  /** Emits what was stored for this very entry and its present sign-in, if anything was. */
  read(setup: ClientSetup): Observable<Listing & Pick<Slot, 'signInId'>> {
    const ifCurrent = ({ listing, signInId }: Slot) =>
      step(() => listing && setup.signInId()).pipe(
        map((current) => listing && current === signInId && { ...listing, signInId }),
      );
    return this.#enqueue('read', this.#slot(setup).pipe(concatMap(ifCurrent))).pipe(
      filter(Boolean),
    );
  }

  /** Of the lists that come while the storage is busy, only the last is written. */
  write(setup: ClientSetup, { info, session }: Lease, tools: readonly Tool[]): void {
    const [{ initializeResult }, { signInId }] = [info, session];
    const isQueued = this.#pendingWrite !== undefined;
    this.#pendingWrite = () => {
      this.#pendingWrite = undefined;
      const cached = toCached(
        setup,
        { initializeResult, tools },
        setup.sharesTokens ? signInId : undefined,
      );
      const text = cached && encodeStored(CATALOG_FORMAT, cached);
      const { storage } = this.options;
      return this.#slot(setup).pipe(
        filter((slot) => (slot.text ?? undefined) !== text),
        concatMap(({ key }) => step(() => (text ? storage.set(key, text) : storage.delete(key)))),
      );
    };
    if (isQueued) return;
    this.#enqueue(
      'written',
      defer(() => this.#pendingWrite?.() ?? EMPTY),
    );
  }

  /** Emits when the stored tools are gone. */
  drop(): Observable<unknown> {
    this.#pendingWrite = undefined;
    const drop$ = this.#slot().pipe(
      concatMap(({ key }) => step(() => this.options.storage.delete(key))),
    );
    return this.#enqueue('dropped', drop$);
  }

  /** The connection's key, or a spare one if that holds a value which cannot be read and so must stay. */
  #slot(setup?: ClientSetup): Observable<Slot> {
    const { storage, key: owner } = this.options;
    const { connection } = this;
    const look = (key: string) =>
      step(() => storage.get(key)).pipe(
        concatMap((text) => {
          const { value, problem } = decodeStored(CATALOG_FORMAT, text);
          const listing = value && setup && fromCached(setup, value);
          if (!problem && listing !== 'damaged')
            return of({ key, text, listing, signInId: value?.signInId });
          const what = problem ?? 'is damaged';
          connection.warnOnce(`The cached catalog under ${key} ${what}, and is left as it is.`);
          return EMPTY;
        }),
      );
    return concat(
      look(storageKey('catalog', owner, connection.name)),
      look(storageKey('catalog', owner, connection.name, 'spare')),
    ).pipe(take(1));
  }

  /** Runs a task after the earlier ones, and emits its last value, or nothing if it has none or fails. */
  #enqueue<T>(done: string, task$: Observable<T>): Observable<T | undefined> {
    const safe$ = task$.pipe(
      catchError((error: unknown) => {
        this.connection.warn(`The cached catalog could not be ${done}: ${messageOf(error)}`);
        return EMPTY;
      }),
      defaultIfEmpty(undefined),
      last(),
    );
    const outcome$ = connectable(safe$, {
      connector: () => new ReplaySubject(1),
      resetOnDisconnect: false,
    });
    this.onWork(lastValueFrom(outcome$));
    this.#tasks.next(defer(() => (outcome$.connect(), outcome$)));
    return outcome$;
  }
}
