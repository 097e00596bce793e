import { concat, concatMap, defer, distinctUntilChanged, filter, from, map, merge } from 'rxjs';
import { mergeMap, of, retry, switchMap, takeUntil, takeWhile, timer, toArray } from 'rxjs';
import type { Observable } from 'rxjs';
import { addIfNew, sameData, sameItems } from '../data/values.js';
import { coalesce } from '../rx/coalesce.js';
import { READS_AT_ONCE, type CallIndex } from './callIndex.js';
import type { Loaded } from './callStore.js';
import type { Home } from './home.js';
import { runnerLivesMs, withoutDeadRunner } from './joining.js';
import { clock, expiryOf, shown, type StoredCall } from './storedCall.js';
import type { DurableCall } from './types.js';

const RETRY_MS = 1000;

/** Emits these calls in the order of their ids. */
function loadAll({ store }: Home, ids: readonly string[]): Observable<Loaded[]> {
  return from(ids).pipe(
    mergeMap((id, at) => store.load(id).pipe(map((loaded) => ({ loaded, at }))), READS_AT_ONCE),
    toArray(),
    map((all) => all.sort((a, b) => a.at - b.at).map(({ loaded }) => loaded)),
  );
}

/** A list changes nothing, but it shows what whoever joins the call would find. */
const asListed = (home: Home, call: StoredCall) => shown(withoutDeadRunner(home, call));

const oldestFirst = (calls: DurableCall[]) =>
  Object.freeze(calls.sort((a, b) => a.startedAt - b.startedAt));

const sweptIds = (index: CallIndex) => index.sweep().pipe(concatMap(() => index.ids()));

/** Emits one key's calls once. */
export function listOnce(home: Home, index: CallIndex): Observable<readonly DurableCall[]> {
  return defer(() => sweptIds(index)).pipe(
    concatMap((ids) => loadAll(home, ids)),
    map((all) => oldestFirst(all.flatMap(({ call }) => (call ? asListed(home, call) : [])))),
  );
}

/** Emits a call at each change until it has ended, and again when its runner is found dead. */
function changesOf(home: Home, first: Loaded): Observable<Loaded> {
  return home.store.watch(first).pipe(
    takeWhile(({ call }) => !call?.ending, true),
    switchMap((loaded) => {
      const livesMs = loaded.call?.runner ? runnerLivesMs(home, loaded.call) : Infinity;
      if (livesMs === Infinity) return of(loaded);
      return concat(of(loaded), timer(livesMs + 1).pipe(map(() => loaded)));
    }),
  );
}

/** One key's calls over time, until the source closes. After its first list, it waits while the storage is down. */
export function liveList(home: Home, index: CallIndex): Observable<readonly DurableCall[]> {
  return defer(() => {
    const known = new Set<string>();
    const calls = new Map<string, { readonly call: DurableCall; readonly expiresAt: number }>();
    /** Tells whether users would see a change. */
    const take = ({ id, call: stored }: Loaded) => {
      if (!stored) return calls.delete(id);
      const call = asListed(home, stored);
      const before = calls.get(id)?.call;
      const isChanged = !sameData(before, call);
      calls.set(id, { call: isChanged || !before ? call : before, expiresAt: expiryOf(stored) });
      return isChanged;
    };
    const newCalls = (isFirst: boolean) =>
      defer(() => (isFirst ? sweptIds(index) : index.ids())).pipe(
        concatMap((ids) =>
          loadAll(
            home,
            ids.filter((id) => !known.has(id)),
          ),
        ),
        retry({ count: isFirst ? 0 : Infinity, delay: RETRY_MS }),
      );
    return index.changes$.pipe(
      coalesce((run) => newCalls(run === 0)),
      mergeMap((found) => {
        for (const loaded of found) if (addIfNew(known, loaded.id)) take(loaded);
        const changes$ = from(found).pipe(
          filter(({ call }) => !call?.ending),
          mergeMap((loaded) => changesOf(home, loaded)),
          filter(take),
        );
        return merge(changes$, of(0));
      }),
      map(() => {
        const kept = [...calls.values()].filter(({ expiresAt }) => expiresAt > clock());
        return oldestFirst(kept.map(({ call }) => call));
      }),
      distinctUntilChanged(sameItems),
      takeUntil(home.closed$),
    );
  });
}
