import { firstValueFrom, throwIfEmpty, type Observable } from 'rxjs';
import type { McpAsyncClient } from '../client/asyncApi.js';
import { check } from '../client/checkOptions.js';
import { drainMsOf } from '../client/closer.js';
import { func, wait } from '../client/optionCodecs.js';
import type { CloseOptions } from '../client/options.js';
import type { McpSyncClient } from '../client/syncApi.js';
import { numberThat, ruled, shape } from '../data/codecs.js';
import { clientStream } from './clientStream.js';
import { Pool, poolClosed, type PoolStats } from './pool.js';

/** Settings for {@link createClientPool}. */
export interface ClientPoolOptions<Client> {
  /** Makes the client of one key, such as a user's id. It is called once, however many callers wait. */
  readonly create: (key: string) => Client | PromiseLike<Client>;
  /**
   * The most clients that are open or closing at once.
   * @defaultValue 1000
   */
  readonly max?: number;
  /**
   * How long a client that nobody holds stays open.
   * @defaultValue 600 000
   */
  readonly idleMs?: number;
}

/** One client for each key, made when it is needed and closed when it is not. */
export interface ClientPool<Client> extends AsyncDisposable {
  /** Gives `work` the key's client, and holds that until `work`'s promise settles. */
  use<T>(key: string, work: (client: Client) => T | PromiseLike<T>): Promise<T>;
  /** Emits the key's client, and holds it while subscribed. After `evict` it emits the new one. It completes when the pool begins to close. */
  client$(key: string): Observable<Client>;
  /** Gives the key a new client from now on, and closes the old one once its holders have ended. It never waits for those, so it may be awaited anywhere. */
  evict(key: string): Promise<void>;
  /** How many clients are open, held and closing at this moment. */
  stats(): PoolStats;
  /** Refuses new uses, gives the work under `use` and `client$` up to `drainMs` to finish, and resolves when all clients have closed. */
  close(options?: CloseOptions): Promise<void>;
}

const poolOptions = ruled(
  shape<ClientPoolOptions<unknown>>({
    create: func(),
    max: numberThat('a whole number above 0', (max) => max >= 1 && Math.floor(max) === max),
    idleMs: wait,
  }),
  ({ create }) => (create === undefined ? [['create', 'is required']] : []),
);

/**
 * Keeps a client for each of many users, within a limit.
 *
 * @remarks
 * A client that nobody holds is closed after `idleMs`, or sooner to stay within `max`. One with a call
 * in flight counts as held. If all `max` are held, a use of another key fails with `overloaded`.
 *
 * @example
 * ```ts
 * const pool = createClientPool({ create: (user) => createSyncClient({ connections: serversOf(user) }) });
 * const tools = await pool.use(userId, (mine) => mine.tools());
 * ```
 */
export function createClientPool<Client extends McpAsyncClient | McpSyncClient>(
  options: ClientPoolOptions<Client>,
): ClientPool<Client> {
  check(poolOptions, options);
  const { create, max = 1000, idleMs = 600_000 } = options;
  const pool = new Pool(create, max, idleMs);
  const close = (closeOptions?: CloseOptions) => pool.close(drainMsOf(closeOptions));
  return {
    use: async (key, work) => {
      const lease = pool.lease(key);
      try {
        return await work(await firstValueFrom(lease.client$.pipe(throwIfEmpty(poolClosed))));
      } finally {
        lease.release();
      }
    },
    client$: (key) => clientStream(pool, key),
    evict: (key) => pool.evict(key),
    stats: () => pool.stats(),
    close,
    [Symbol.asyncDispose]: () => close(),
  };
}
