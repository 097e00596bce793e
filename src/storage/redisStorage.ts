import { McpClientError, messageOf } from '../model/errors.js';
import type { KeyValueStorage } from '../model/storage.js';
import { isRecord } from '../data/values.js';
import { watchWith } from './listeners.js';
import { LOCK_EXPIRY_MS, lockLostError, pollingLock, type Lease } from './pollingLock.js';
import { redisChannels } from './redisChannels.js';
import { run, send, type RedisClient } from './redisCommands.js';

const IF_HOLDER = "if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end";
const RENEW = `${IF_HOLDER} return redis.call('pexpire', KEYS[1], ${LOCK_EXPIRY_MS})`;
const RELEASE = `${IF_HOLDER} return redis.call('del', KEYS[1])`;
// It succeeds twice for one holder, since ioredis sends a command again after a reconnect.
const TAKE = `redis.call('set', KEYS[1], ARGV[1], 'NX', 'PX', ${LOCK_EXPIRY_MS}) ${IF_HOLDER} return 1`;

/**
 * Writes KEYS[1] and announces it. ARGV has the channel, the value and its lifetime. If there is a
 * fourth, the last of KEYS must have that value: it is the key itself, or its lock.
 * `pcall`, so that a Redis user who may not publish can still write.
 */
const WRITE = `
if ARGV[4] then
  local found = redis.call('get', KEYS[#KEYS])
  if (found and '=' .. found or '') ~= ARGV[4] then return 0 end
end
if ARGV[2] == '' then redis.call('del', KEYS[1])
elseif ARGV[3] == '' then redis.call('set', KEYS[1], ARGV[2]:sub(2))
else redis.call('set', KEYS[1], ARGV[2]:sub(2), 'PX', ARGV[3]) end
redis.pcall('publish', ARGV[1], '')
return 1`;

/** A value for {@link WRITE}, in which empty text and no text differ. */
const optional = (text: string | undefined) => (text === undefined ? '' : `=${text}`);
const channelOf = (key: string) => `rxmcp:changed:${key}`;
const lockKeyOf = (key: string) => `rxmcp:lock:${key}`;

interface RedisLease extends Lease {
  readonly holder: string;
}

async function tryLock(client: RedisClient, key: string): Promise<RedisLease | undefined> {
  const holder = crypto.randomUUID();
  const onLock = (script: string) => run(client, script, [lockKeyOf(key)], [holder]);
  const release = () => onLock(RELEASE);
  try {
    return (await onLock(TAKE)) ? { holder, renew: () => onLock(RENEW), release } : undefined;
  } catch (error) {
    // The command may still be in the client's queue, and take the lock when Redis is back.
    release().catch(() => undefined);
    throw error;
  }
}

function lifetime(ttlMs: number | undefined): string {
  if (ttlMs === undefined || ttlMs > Number.MAX_SAFE_INTEGER) return '';
  if (ttlMs > 0) return String(Math.ceil(ttlMs));
  throw new McpClientError('config', 'The ttlMs of compareAndSet must be a number above 0.');
}

/**
 * A storage in Redis, for replicas that share their users.
 *
 * @remarks
 * A lock is renewed while its work runs, and expires ten seconds after its holder died or stalled.
 * A command that Redis does not answer within ten seconds fails with `timeout`.
 *
 * @param client - Your own client of `redis` or `ioredis`. You connect and close it.
 * @example
 * ```ts
 * const storage = redisStorage(await createClient({ url: process.env.REDIS_URL }).connect());
 * ```
 */
export function redisStorage(client: RedisClient): Required<KeyValueStorage> {
  if (!isRecord(client) || ['get', 'eval'].some((name) => typeof client[name] !== 'function')) {
    const text = 'redisStorage needs a client of "redis" or "ioredis", not a URL or a promise.';
    throw new McpClientError('config', text);
  }
  const { lock, leaseOf } = pollingLock((key) => tryLock(client, key));
  const messagesOf = redisChannels(client);

  async function write(key: string, value: string | undefined): Promise<void> {
    const args = [channelOf(key), optional(value), ''];
    const plainly = () => run(client, WRITE, [key], args);
    const underLock = (lease: RedisLease) =>
      run(client, WRITE, [key, lockKeyOf(key)], [...args, optional(lease.holder)]).catch(
        async (error: unknown) => {
          // A cluster keeps the two keys apart. There the lock is renewed just before the write.
          if (!messageOf(error).includes('CROSSSLOT')) throw error;
          return (await lease.renew()) && plainly();
        },
      );
    const lease = leaseOf(key);
    if (!(await (lease ? underLock(lease) : plainly()))) throw lockLostError();
  }

  return {
    // A client may be set to answer with Buffers.
    get: async (key) => ((await send(() => client.get(key))) as string | Buffer | null)?.toString(),
    set: write,
    delete: (key) => write(key, undefined),
    lock,
    watch: watchWith((key) => messagesOf(channelOf(key))),
    async compareAndSet(key, expected, next, { ttlMs } = {}) {
      const args = [channelOf(key), optional(next), lifetime(ttlMs), optional(expected)];
      return run(client, WRITE, [key], args);
    },
  };
}
