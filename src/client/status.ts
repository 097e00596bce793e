import {
  distinctUntilChanged,
  first,
  map,
  merge,
  share,
  startWith,
  switchMap,
  type Observable,
} from 'rxjs';
import { followSignIn } from '../connection/followSignIn.js';
import { isUp } from '../connection/snapshot.js';
import type { ClientStatus } from '../model/events.js';
import { sameItems } from '../data/values.js';
import type { Registry } from './registry.js';

/** Each connection's status by name, whenever one has changed. */
export function statuses(registry: Registry): Observable<ClientStatus> {
  return registry.changes$.pipe(
    startWith(0),
    map(() => registry.entries.map(({ status }) => status)),
    distinctUntilChanged(sameItems),
    map(() => registry.entries.map(({ connection, status }) => [connection.name, status] as const)),
    map((entries) => Object.freeze(Object.fromEntries(entries))),
  );
}

/** Emits when every connection is up, and errors as soon as one has failed to come up. */
export function allUp(registry: Registry): Observable<unknown> {
  return registry.changes$.pipe(
    startWith(0),
    first(() => {
      const snapshots = registry.entries.map(({ connection }) => connection.snapshot);
      const failure = registry.problem ?? snapshots.find(({ unreachable }) => unreachable)?.error;
      if (failure) throw failure;
      return registry.isKnown && snapshots.every(isUp);
    }),
  );
}

/** Follows the stored sign-ins of the client's connections, once for all its subscribers. */
export function followSignIns(registry: Registry): Observable<never> {
  return registry.changes$.pipe(
    startWith(0),
    map(() => registry.connections),
    distinctUntilChanged(),
    map((connections) => [...connections.values()].filter(({ setup }) => setup.sharesTokens)),
    switchMap((signingIn) => merge(...signingIn.map(followSignIn))),
    share(),
  );
}
