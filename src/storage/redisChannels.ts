import { exhaustMap, from, ignoreElements, interval, map, merge, Observable } from 'rxjs';
import { of, ReplaySubject, share, switchMap } from 'rxjs';
import { sharedByKey } from '../rx/sharedByKey.js';
import { persist } from './listeners.js';
import { isIoredis, send, type RedisClient } from './redisCommands.js';

/** A connection that a firewall dropped in silence would otherwise never be replaced. */
const PING_MS = 15_000;
/** The events by which the clients of both packages, and their clusters, report a lost connection. */
const LOST = ['error', 'close', 'end', 'reconnecting', 'node-error', '-subscriber'];

/** What is used of the second client. */
interface Duplicate {
  readonly status?: string;
  on(event: string, listener: (channel: unknown) => void): unknown;
  connect(): Promise<unknown>;
  ping(): Promise<unknown>;
  subscribe(channel: string, listener?: () => void): Promise<unknown>;
  unsubscribe(channel: string, listener?: () => void): Promise<unknown>;
  destroy?(): unknown;
  disconnect(): unknown;
}

/** Emits once the channel is subscribed to, and then at each of its messages. */
type Listen = (channel: string) => Observable<unknown>;

/** Runs a step of cleaning up, which may fail because the connection is gone already. */
const quietly = (step: () => unknown) =>
  void new Promise((resolve) => resolve(step())).catch(() => undefined);

function listenOn(duplicate: Duplicate): Listen {
  // `redis` takes a listener for each channel, and `ioredis` has one event for all.
  const listeners = new Map<string, () => void>();
  if (isIoredis(duplicate)) duplicate.on('message', (name) => listeners.get(String(name))?.());
  return (channel) =>
    new Observable<void>((subscriber) => {
      const listener = () => subscriber.next();
      const args: [string, (() => void)?] = isIoredis(duplicate) ? [channel] : [channel, listener];
      listeners.set(channel, listener);
      send(() => duplicate.subscribe(...args)).then(listener, (error) => subscriber.error(error));
      return () => {
        listeners.delete(channel);
        quietly(() => duplicate.unsubscribe(...args));
      };
    });
}

/** Opens a second connection, emits when it is ready, and fails when it is lost. */
function connect(client: RedisClient): Observable<Listen> {
  return new Observable<Listen>((subscriber) => {
    const duplicate = client.duplicate!() as Duplicate;
    const close = () => quietly(() => (duplicate.destroy ?? duplicate.disconnect).call(duplicate));
    subscriber.add(close);
    for (const event of LOST) duplicate.on(event, () => subscriber.error(new Error(event)));
    // `redis` goes on with a connection that it was opening when it was closed.
    duplicate.on('connect', () => subscriber.closed && close());
    // `ioredis` connects by itself, unless it is set to be lazy.
    const ready = () =>
      isIoredis(duplicate) && duplicate.status !== 'wait'
        ? new Promise((resolve) => duplicate.on('ready', resolve))
        : duplicate.connect();
    const pings$ = interval(PING_MS).pipe(exhaustMap(() => send(() => duplicate.ping())));
    const ready$ = from(send(ready)).pipe(map(() => listenOn(duplicate)));
    return merge(ready$, pings$.pipe(ignoreElements())).subscribe(subscriber);
  });
}

/**
 * Gives the messages of channels, on one second connection that is open while any is subscribed to.
 * Each stream also emits when it has become active, and whenever it may have missed a message.
 * A lost connection is replaced, because neither package says when it has subscribed again.
 */
export function redisChannels(client: RedisClient): Listen {
  const connection$ = connect(client).pipe(
    persist(),
    share({ connector: () => new ReplaySubject(1) }),
  );
  return sharedByKey(
    (channel) =>
      connection$.pipe(
        switchMap((listen) => (listen ? listen(channel).pipe(persist()) : of(undefined))),
      ),
    { connector: () => new ReplaySubject(1) },
  );
}
