import { catchError, concatMap, defer, EMPTY, from, map, Observable, of, tap } from 'rxjs';
import { memoize } from '../data/memoize.js';
import { McpClientError, messageOf } from '../model/errors.js';
import { lockOf, writeStored, type KeyValueStorage } from '../model/storage.js';
import { isPending } from '../rx/answer.js';
import { every } from '../rx/time.js';

/** How often a storage without `watch` is asked for news. */
const POLL_MS = 250;

/** What a key holds. */
export type Text = string | undefined;

function storageFailure(cause: unknown): never {
  const message = `The storage of durable calls has failed: ${messageOf(cause)}`;
  throw new McpClientError('storage', message, { cause });
}

/**
 * A storage, as durable calls use it: each write is a compare-and-set. With a `Map` all of it happens
 * at once, and so also in virtual time.
 */
export class Cells {
  /** Whether only this process can see the storage. */
  readonly isLocal: boolean;
  /** The runners of this process that work on calls in this storage. */
  readonly runners = new Set<string>();
  readonly #listeners = new Map<string, Set<(text: Text) => void>>();

  constructor(private readonly storage: KeyValueStorage) {
    // Only a `Map` gets this far without a lock.
    this.isLocal = typeof storage.lock !== 'function';
  }

  read(key: string): Observable<Text> {
    return defer(() => {
      const text = this.storage.get(key);
      return isPending(text) ? from(text) : of(text);
    }).pipe(
      map((text) => text ?? undefined),
      catchError(storageFailure),
    );
  }

  /** Replaces a key's text if it is as expected, and emits whether it was. */
  swap(key: string, expected: Text, next: Text, ttlMs?: number): Observable<boolean> {
    const { storage } = this;
    const compareAndWrite$ = defer(() => this.read(key)).pipe(
      concatMap((text) =>
        text === expected ? writeStored(storage, key, next).pipe(map(() => true)) : of(false),
      ),
    );
    return defer(() => {
      if (storage.compareAndSet) return storage.compareAndSet(key, expected, next, { ttlMs });
      return this.isLocal ? compareAndWrite$ : this.#locked(key, compareAndWrite$);
    }).pipe(
      catchError((error: unknown) => {
        if (error instanceof McpClientError && error.code === 'storage') throw error;
        return storageFailure(error);
      }),
      tap((wasSwapped) => wasSwapped && this.#tell(key, next)),
    );
  }

  /** Runs work while no other writer that takes turns does. That saves many writers of one key from failing each other's swaps. */
  inTurn<T>(key: string, work$: Observable<T>): Observable<T> {
    return this.isLocal ? work$ : defer(() => this.#locked(`${key}:turn`, work$));
  }

  /** Emits each text that this process writes to a key. */
  written(key: string): Observable<Text> {
    return new Observable((subscriber) => {
      const listeners = this.#listeners.get(key) ?? new Set();
      const listener = (text: Text) => subscriber.next(text);
      this.#listeners.set(key, listeners.add(listener));
      return () => {
        listeners.delete(listener);
        if (listeners.size === 0) this.#listeners.delete(key);
      };
    });
  }

  /** Emits when another process may have changed a key, and once as soon as no such change can be missed. */
  changes(key: string): Observable<unknown> {
    const { storage } = this;
    if (this.isLocal) return EMPTY;
    if (!storage.watch) return every(POLL_MS);
    return new Observable((subscriber) => {
      const stop = storage.watch?.(key, () => subscriber.next(undefined));
      subscriber.next(undefined);
      return stop;
    });
  }

  #locked<T>(key: string, work$: Observable<T>): Observable<T> {
    return lockOf('durableCalls', this.storage)(key, () => work$);
  }

  #tell(key: string, text: Text): void {
    for (const listener of [...(this.#listeners.get(key) ?? [])]) listener(text);
  }
}

/** A storage's cells. All that use one storage in a process share them, and so hear of each other's writes at once. */
export const cellsOf = memoize((storage: KeyValueStorage) => new Cells(storage));
