import { concatMap, defer, filter, map, merge, of, retry, switchMap, timer } from 'rxjs';
import type { Observable } from 'rxjs';
import { excerpt } from '../data/text.js';
import { sameData } from '../data/values.js';
import { decodeStored, encodeStored, storageKey } from '../model/storage.js';
import { coalesce } from '../rx/coalesce.js';
import type { Cells, Text } from './cells.js';
import { CALL_FORMAT, clock, expiryOf, withDigits, type StoredCall } from './storedCall.js';

/** The wait before a watcher asks again, after the storage has failed. */
const RETRY_MS = 1000;

/** A call as it was read, with the text that a write has to find. */
export interface Loaded {
  readonly id: string;
  readonly text: Text;
  /** Absent if there is none, or it has expired. */
  readonly call?: StoredCall;
  /** Set where the text cannot be read, and so is never written. `call` then stands in for it. */
  readonly isDamaged?: true;
}

/** Gives a call's next form, or the same one to leave it as it is. */
export type Edit = (call: StoredCall) => StoredCall;

function standIn(id: string, key: string, problem: string): StoredCall {
  const message = `The stored call "${excerpt(id)}" ${problem}. It is left as it is, under the key ${excerpt(key, 500)}.`;
  const ending = { state: 'failed', error: { code: 'storage', message, ran: 'maybe' } } as const;
  const times = { startedAt: 0, updatedAt: 0, keepMs: Infinity };
  return { id, revision: Infinity, tool: '', args: {}, questions: [], asked: 0, ending, ...times };
}

/** A sign of life is no change that users see, or that keeps a call for longer. */
const isSignOfLife = (before: StoredCall, next: StoredCall) =>
  sameData({ ...before, runner: undefined }, { ...next, runner: undefined });

/** One key's calls in a storage. */
export class CallStore {
  constructor(
    readonly cells: Cells,
    readonly key: string,
  ) {}

  /** Emits a call as it is now. One that has expired is deleted. */
  load(id: string): Observable<Loaded> {
    const key = this.#keyOf(id);
    return this.cells.read(key).pipe(
      concatMap((text) => {
        const loaded = this.#decode(id, text);
        if (!loaded.call || expiryOf(loaded.call) > clock()) return of(loaded);
        return this.cells.swap(key, text, undefined).pipe(concatMap(() => this.load(id)));
      }),
    );
  }

  /** Stores a new call, and emits it; or the one with its id, if that was there first. */
  create(call: StoredCall): Observable<Loaded> {
    return this.#write({ id: call.id, text: undefined }, call, () => this.load(call.id));
  }

  /** Changes a call, and emits it as it then is. If somebody else has written first, the edit is made again. */
  update(from: Loaded, edit: Edit): Observable<Loaded> {
    return defer(() => {
      const { call } = from;
      const edited = call && !from.isDamaged ? edit(call) : call;
      if (!call || !edited || edited === call) return of(from);
      const updatedAt = isSignOfLife(call, edited) ? call.updatedAt : clock();
      return this.#write(from, { ...edited, revision: call.revision + 1, updatedAt }, () =>
        this.load(from.id).pipe(concatMap((latest) => this.update(latest, edit))),
      );
    });
  }

  /**
   * Emits a call now, and then each later form of it. While the storage is down, it waits.
   *
   * @param othersAfterMs - When to begin looking for other processes' writes. A short call that runs here needs no look.
   */
  watch(from: Loaded, othersAfterMs = 0): Observable<Loaded> {
    const { id } = from;
    const key = this.#keyOf(id);
    return defer(() => {
      let latest: Loaded | undefined;
      const isNews = (next: Loaded) => {
        const isOlder = (next.call?.revision ?? Infinity) <= (latest?.call?.revision ?? -1);
        if (latest && (isOlder || next.text === latest.text)) return false;
        latest = next;
        return true;
      };
      const own$ = this.cells.written(key).pipe(map((text) => this.#decode(id, text)));
      // A write may have come between `from` and this subscription.
      const changes$ = this.cells.isLocal
        ? of(0)
        : timer(othersAfterMs).pipe(switchMap(() => this.cells.changes(key)));
      const read$ = changes$.pipe(coalesce(() => this.load(id).pipe(retry({ delay: RETRY_MS }))));
      return merge(own$, of(from), read$).pipe(filter(isNews));
    });
  }

  #write(from: Loaded, call: StoredCall, otherwise: () => Observable<Loaded>): Observable<Loaded> {
    const text = encodeStored(CALL_FORMAT, call);
    const ttlMs = Math.max(expiryOf(call) - clock(), 1);
    return this.cells
      .swap(this.#keyOf(call.id), from.text, text, ttlMs)
      .pipe(concatMap((isWritten) => (isWritten ? of(this.#decode(call.id, text)) : otherwise())));
  }

  #decode(id: string, text: Text): Loaded {
    const { value, problem } = decodeStored(CALL_FORMAT, text);
    if (!problem && (!value || value.id === id))
      return { id, text, call: value && withDigits(value, text ?? '') };
    return {
      id,
      text,
      call: standIn(id, this.#keyOf(id), problem ?? 'is damaged'),
      isDamaged: true,
    };
  }

  #keyOf(id: string): string {
    return storageKey('call', this.key, id);
  }
}
