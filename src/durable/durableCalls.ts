import { catchError, concatMap, defer, EMPTY, first, firstValueFrom, map, of, tap } from 'rxjs';
import type { Observable } from 'rxjs';
import { check } from '../client/checkOptions.js';
import { asyncOf } from '../client/syncSource.js';
import { catalogOf, frontOf } from '../client/toolSource.js';
import { leaf, numberThat, shape } from '../data/codecs.js';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';
import type { SyncToolSource, ToolSource } from '../index.js';
import { McpClientError } from '../model/errors.js';
import { checkStorageOptions, isStorage, lockOf } from '../model/storage.js';
import { CallIndex } from './callIndex.js';
import { CallStore, type Edit, type Loaded } from './callStore.js';
import { cellsOf } from './cells.js';
import type { Home } from './home.js';
import { INSIDES, type DurableInsides, type OwnRunOptions } from './insides.js';
import { Joining, unknownCall } from './joining.js';
import { listOnce, liveList } from './listing.js';
import { newCall } from './newCall.js';
import { canonical, withAnswer } from './questions.js';
import { leaseFor } from './runnerWrites.js';
import { expiryOf, type StoredCall } from './storedCall.js';
import type { DurableCall, DurableCalls, DurableCallsOptions, SyncDurableCalls } from './types.js';

const WEEK_MS = 7 * 86_400_000;

const optionsCodec = shape<DurableCallsOptions>({
  storage: leaf('a storage', isStorage),
  key: leaf('text', (key) => typeof key === 'string'),
  context: leaf('an object', isRecord),
  keepMs: numberThat('milliseconds, above 0', (ms) => ms > 0),
});

function homeOf(source: ToolSource, { storage, key }: DurableCallsOptions): Home {
  const catalog = catalogOf(frontOf(source)?.behind() ?? source);
  if (!catalog) throw new McpClientError('config', 'durableCalls takes a client or a view.');
  const { servers, closed$ } = catalog.backing;
  return { store: new CallStore(cellsOf(storage), key), source, servers, closed$ };
}

function sameCallOnly(wanted: StoredCall): Edit {
  return (call) => {
    if (call.tool === wanted.tool && canonical(call.args) === canonical(wanted.args)) return call;
    const message = `The id "${excerpt(call.id)}" is that of a call with another tool or other arguments. Use a new id.`;
    throw new McpClientError('invalid-arguments', message, { ran: 'no' });
  };
}

function asyncCalls(home: Home, index: CallIndex, options: DurableCallsOptions): DurableInsides {
  const { store, source } = home;
  const keepMs = Math.min(options.keepMs ?? WEEK_MS, Number.MAX_SAFE_INTEGER);
  const existing = (id: string) =>
    defer(() =>
      typeof id === 'string' ? store.load(id) : of<Loaded>({ id, text: undefined }),
    ).pipe(
      tap(({ call }) => {
        if (!call) throw unknownCall(id);
      }),
    );
  const join = (id: string, edit?: Edit) =>
    defer(() => {
      const joining = new Joining(home, options.context);
      return joining.after((runner) =>
        existing(id).pipe(concatMap((loaded) => joining.takeOver(loaded, runner, edit))),
      );
    });

  const run = (name: string, args: object | undefined, given: OwnRunOptions = {}) =>
    defer(() => {
      const context = (options.context ?? given.context) && {
        ...options.context,
        ...given.context,
      };
      const call = newCall(name, args, { ...given, context }, keepMs);
      const joining = new Joining(home, context);
      const sweep = () =>
        index
          .sweep()
          .pipe(catchError(() => EMPTY))
          .subscribe();
      const start = (runner: string) =>
        index.add(call.id, expiryOf(call)).pipe(
          tap((isSweepDue) => isSweepDue && sweep()),
          concatMap(() => store.create({ ...call, runner: leaseFor(runner) })),
        );
      return joining.after((runner) =>
        (given.id === undefined ? of<Loaded | undefined>(undefined) : store.load(call.id)).pipe(
          concatMap((loaded) => (loaded?.call ? of(loaded) : start(runner))),
          concatMap((loaded) => joining.takeOver(loaded, runner, sameCallOnly(call))),
        ),
      );
    });

  const calls: DurableCalls = {
    run,
    follow: (id) => join(id),
    answer: (id, questionId, value) => join(id, (call) => withAnswer(call, questionId, value)),
    cancel: (id) =>
      join(id, (call) =>
        call.ending || call.isCancelling ? call : { ...call, isCancelling: true },
      ),
    list$: liveList(home, index),
  };
  const pauses = (id: string, add?: string) =>
    existing(id).pipe(
      concatMap((loaded) =>
        store.update(loaded, (call) =>
          add === undefined ? call : { ...call, pauses: [...(call.pauses ?? []), add] },
        ),
      ),
      map(({ call }) => call?.pauses ?? []),
    );
  return { calls, source, key: store.key, run, pauses };
}

function syncCalls(
  calls: DurableCalls,
  list$: Observable<readonly DurableCall[]>,
): SyncDurableCalls {
  const atRest = (call$: Observable<DurableCall>) =>
    firstValueFrom(call$.pipe(first(({ state }) => state !== 'running')));
  return {
    async: calls,
    run: (name, args, options) => atRest(calls.run(name, args, options)),
    follow: (id) => atRest(calls.follow(id)),
    answer: (id, questionId, value) => atRest(calls.answer(id, questionId, value)),
    cancel: (id) => atRest(calls.cancel(id)),
    list: () => firstValueFrom(list$),
  };
}

/**
 * Makes calls that live in a storage, so that they can wait days for a person, and be answered and
 * finished by another process. It is cheap to make, and has nothing to close.
 *
 * @remarks
 * Each request is claimed in the storage before it is sent, so no tool runs twice. A call that goes on
 * passes the source's policies again. {@link askCaller} turns approvals and a server's questions into
 * the call's `questions`.
 *
 * @param source - A client, a view, merged sources or a search.
 * @throws `McpClientError` with the code `config`, if the options are wrong or the storage has no lock.
 * @example
 * ```ts
 * const calls = durableCalls(mcp, { storage, key: userId });
 * let call = await calls.run('deploy', { version: '2.4' }, { id: requestId });
 * call = await calls.answer(call.id, call.questions[0].id, true); // later, on any replica
 * ```
 */
export function durableCalls(source: ToolSource, options: DurableCallsOptions): DurableCalls;
/** For the sync facade. */
export function durableCalls(
  source: SyncToolSource,
  options: DurableCallsOptions,
): SyncDurableCalls;
export function durableCalls(
  given: ToolSource | SyncToolSource,
  options: DurableCallsOptions,
): DurableCalls | SyncDurableCalls {
  checkStorageOptions('durableCalls', options);
  check(optionsCodec, options);
  lockOf('durableCalls', options.storage);
  const source = asyncOf(given);
  const home = homeOf(source, options);
  const index = new CallIndex(home.store);
  const insides = asyncCalls(home, index, options);
  const calls = Object.assign(insides.calls, { [INSIDES]: insides });
  if (source === given) return calls;
  return Object.assign(syncCalls(calls, listOnce(home, index)), { [INSIDES]: insides });
}
