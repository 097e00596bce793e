import { McpClientError } from '../model/errors.js';
import type { KeyValueStorage } from '../model/storage.js';
import { isRecord } from '../data/values.js';
import { LOCK_EXPIRY_MS, LOCK_RENEWAL_MS, pollingLock, type Release } from './pollingLock.js';

/** What {@link redisStorage} uses of a client of the package `redis` or `ioredis`. */
export interface RedisClient {
  /** The command `GET`. */
  get(key: string): Promise<unknown>;
  /** The command `SET`. */
  set(key: string, value: string): Promise<unknown>;
  /** The command `DEL`. */
  del(key: string): Promise<unknown>;
  /** The command `EVAL`, for the lock. */
  eval(script: string, ...args: never[]): Promise<unknown>;
}

const IF_HOLDER = "if redis.call('get', KEYS[1]) == ARGV[1] then";
const TAKE = `return redis.call('set', KEYS[1], ARGV[1], 'NX', 'PX', ${LOCK_EXPIRY_MS}) and 1 or 0`;
const RENEW = `${IF_HOLDER} redis.call('pexpire', KEYS[1], ${LOCK_EXPIRY_MS}) end`;
const RELEASE = `${IF_HOLDER} redis.call('del', KEYS[1]) end`;

/** Runs a script on one key. The two packages take its arguments in different forms. */
function run(client: RedisClient, script: string, key: string, holder: string): Promise<unknown> {
  const isIoredis = 'defineCommand' in client;
  const args = isIoredis ? [1, key, holder] : [{ keys: [key], arguments: [holder] }];
  return client.eval(script, ...(args as never[]));
}

async function tryLock(client: RedisClient, key: string): Promise<Release | undefined> {
  const holder = crypto.randomUUID();
  if (Number(await run(client, TAKE, key, holder)) !== 1) return undefined;
  const renew = () => void run(client, RENEW, key, holder).catch(() => undefined);
  const renewal = setInterval(renew, LOCK_RENEWAL_MS);
  return () => {
    clearInterval(renewal);
    return run(client, RELEASE, key, holder);
  };
}

/**
 * A storage in Redis, for replicas that share their users.
 *
 * @remarks
 * A lock is renewed while its work runs, and expires ten seconds after its holder died.
 *
 * @param client - Your own client of `redis` or `ioredis`. You connect and close it.
 * @example
 * ```ts
 * const storage = redisStorage(await createClient({ url: process.env.REDIS_URL }).connect());
 * ```
 */
export function redisStorage(client: RedisClient): Required<KeyValueStorage> {
  const methods = ['get', 'set', 'del', 'eval'];
  if (!isRecord(client) || methods.some((name) => typeof client[name] !== 'function')) {
    const text = 'redisStorage needs a client of "redis" or "ioredis", not a URL or a promise.';
    throw new McpClientError('config', text);
  }
  return {
    // A client may be set to answer with Buffers.
    get: async (key) => ((await client.get(key)) as string | Buffer | null)?.toString(),
    set: async (key, value) => void (await client.set(key, value)),
    delete: async (key) => void (await client.del(key)),
    lock: pollingLock((key) => tryLock(client, `rxmcp:lock:${key}`)),
  };
}
