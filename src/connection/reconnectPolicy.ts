import { backoffMs } from '../rx/backoff.js';

/** How a lost server is noticed and connected again. */
export interface ReconnectOptions {
  /**
   * The wait after the first failure. It doubles with each further one.
   * @defaultValue 250
   */
  readonly initialDelayMs?: number;
  /**
   * The longest wait.
   * @defaultValue 10 000
   */
  readonly maxDelayMs?: number;
  /**
   * How many times in a row to try again before the connection is `failed`.
   * @defaultValue Infinity
   */
  readonly maxAttempts?: number;
  /**
   * The share of each wait, from 0 to 1, that may be taken off at random.
   * @defaultValue 0.25
   */
  readonly jitter?: number;
  /**
   * How long a server may be silent before it is pinged, and how long it then has to answer.
   * `Infinity` turns the check off.
   * @defaultValue 10 000
   */
  readonly livenessMs?: number;
}

/** {@link ReconnectOptions} with nothing left out. */
export type ReconnectPolicy = Required<ReconnectOptions>;

/** The policy of a connection that sets none. */
export const DEFAULT_RECONNECT: ReconnectPolicy = {
  initialDelayMs: 250,
  maxDelayMs: 10_000,
  maxAttempts: Infinity,
  jitter: 0.25,
  livenessMs: 10_000,
};

/** A server has to stay up this long for its failures to be forgotten, so a crash loop keeps backing off. */
export const STABLE_MS = 30_000;

/** The wait after this many failures in a row. */
export function reconnectDelayMs(
  { initialDelayMs, maxDelayMs, jitter }: ReconnectPolicy,
  failures: number,
): number {
  return backoffMs(failures, initialDelayMs, maxDelayMs) * (1 - jitter * Math.random());
}
