import { defer, firstValueFrom, throwError, timeout } from 'rxjs';
import { McpClientError } from '../model/errors.js';

/** What {@link redisStorage} uses of a client of the package `redis` or `ioredis`. */
export interface RedisClient {
  /** The command `GET`. */
  get(key: string): Promise<unknown>;
  /** The command `EVAL`, for writes and the lock. */
  eval(script: string, ...args: never[]): Promise<unknown>;
  /** Makes a second client with the same settings, for `watch`. */
  duplicate?(): unknown;
}

const COMMAND_TIMEOUT_MS = 10_000;

/** Whether a client is of `ioredis`, and not of `redis`. */
export const isIoredis = (client: object) => 'defineCommand' in client;

/** Sends a command, with a time limit: while Redis is down, both packages queue commands for good. */
export function send<T>(command: () => Promise<T>): Promise<T> {
  const text = `Redis did not answer within ${COMMAND_TIMEOUT_MS / 1000} s.`;
  const late = () => throwError(() => new McpClientError('timeout', text));
  return firstValueFrom(defer(command).pipe(timeout({ first: COMMAND_TIMEOUT_MS, with: late })));
}

/** Runs a script, and says whether it returned 1. The two packages take its arguments in different forms. */
export async function run(
  client: RedisClient,
  script: string,
  keys: readonly string[],
  values: readonly string[],
): Promise<boolean> {
  const args = isIoredis(client)
    ? [keys.length, ...keys, ...values]
    : [{ keys, arguments: values }];
  return Number(await send(() => client.eval(script, ...(args as never[])))) === 1;
}
