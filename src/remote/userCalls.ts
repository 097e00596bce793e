import { concatWith, defer, EMPTY, isObservable, map, mergeMap, of, tap } from 'rxjs';
import type { Observable } from 'rxjs';
import { durableInsides, type DurableInsides } from '../durable/insides.js';
import type { DurableCalls, SyncDurableCalls } from '../durable/types.js';
import { McpClientError } from '../model/errors.js';

type Calls = DurableCalls | SyncDurableCalls | undefined;

/**
 * A user's durable calls, or `undefined` if the request has no user. An Observable stays subscribed
 * while the page is open, and each later value replaces the one before.
 */
export type CallsOfUser = Calls | Observable<Calls> | PromiseLike<Calls | Observable<Calls>>;

function insidesOf(calls: Calls | null): DurableInsides | undefined {
  if (calls === undefined || calls === null) return undefined;
  const insides = durableInsides(calls);
  if (insides) return insides;
  const message = 'The function of createStoreHandler must give durableCalls(…) or undefined.';
  throw new McpClientError('config', message);
}

/**
 * Emits the calls that `give` gives. An Observable that completes with its value is like a promise.
 * One that completes later takes the calls back, as a pool does when it closes, so this errors with `closed`.
 */
export function userCalls(give: () => CallsOfUser): Observable<DurableInsides | undefined> {
  return defer(() => {
    let isLikePromise = false;
    const noteValue = () => {
      isLikePromise = true;
      queueMicrotask(() => (isLikePromise = false));
    };
    const end$ = defer(() => {
      if (isLikePromise) return EMPTY;
      throw new McpClientError('closed', "The Observable of the user's calls has completed.");
    });
    return defer(async () => give()).pipe(
      mergeMap((given) => (isObservable(given) ? given : of(given))),
      tap(noteValue),
      concatWith(end$),
      map(insidesOf),
    );
  });
}
