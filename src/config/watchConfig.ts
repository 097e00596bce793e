import { unwatchFile, watchFile } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { debounceTime, defer, distinctUntilChanged, expand, filter, fromEventPattern } from 'rxjs';
import { map, merge, mergeMap, pairwise, shareReplay, startWith, take } from 'rxjs';
import type { Observable } from 'rxjs';
import { defined } from '../data/values.js';
import { McpClientError, type ConnectionMap, type LiveConnections } from '../index.js';
import { doubtfulFiles, withLonger, type Version } from './cutOff.js';
import { readConfig, toPath } from './loadConfig.js';
import type { LoadedConfig, OAuthSettings, WatchOptions } from './options.js';
import { Reading, type FileText } from './reading.js';

/** How many checks a file must be still for, if its text may be valid though half written. */
const PATIENT_CHECKS = 10;
const STAYING = 'The servers stay as they are';

/** What one look at the files found. */
interface Snapshot {
  /** The latest config that could be trusted. */
  readonly good?: Version;
  /** One that is not trusted yet, and what it waits for. */
  readonly held?: Version & { readonly until: 'still' | 'saved again' };
  readonly warnings: readonly string[];
  readonly files: readonly string[];
}

/** Moves the client's settings that a connection can have into each, so that editing them works too. */
function liveShare(config: LoadedConfig): ConnectionMap {
  const { requestTimeoutMs, rootChangeNotification } = config;
  const shared = defined({ requestTimeoutMs, rootChangeNotification });
  const entries = Object.entries(config.connections);
  return Object.fromEntries(entries.map(([name, entry]) => [name, { ...shared, ...entry }]));
}

/** Takes a config that has loaded, unless it may come from a file that is half written. */
function withNext(last: Snapshot | undefined, loaded: Snapshot & { good: Version }): Snapshot {
  if (!last?.good) return loaded;
  const { good, held } = last;
  const found = { ...loaded, good: withLonger(good, loaded.good) };
  const doubts = doubtfulFiles(good, found.good);
  if (doubts.length === 0) return found;
  const asHeld = (key: keyof FileText) =>
    held &&
    doubts.every(({ path }) => held.texts.get(path)?.[key] === found.good.texts.get(path)?.[key]);
  if (asHeld('text') && (held?.until === 'still' || !asHeld('savedAt'))) return found;
  const cut = doubts.find(({ looksCut }) => looksCut);
  const warnings = cut
    ? [
        `${STAYING}: ${cut.path} stops short of its old end, as if half written. If it is whole, save it again.`,
      ]
    : last.warnings;
  return {
    ...found,
    good,
    warnings,
    held: { ...found.good, until: cut ? 'saved again' : 'still' },
  };
}

function snapshot(path: string, options: WatchOptions, last?: Snapshot): Snapshot {
  const reading = new Reading(options);
  try {
    const config = readConfig(reading, path);
    const good = { connections: liveShare(config), texts: reading.texts };
    return withNext(last, { good, warnings: config.warnings, files: [...reading.files] });
  } catch (error) {
    if (!(error instanceof McpClientError)) throw error;
    const warning = `${STAYING} until this is fixed. ${error.message}`;
    return { good: last?.good, warnings: [warning], files: [...reading.files] };
  }
}

/** Keeps each provider while its settings stay, since a new one would restart its connection. */
function withLastingProviders(options: WatchOptions): WatchOptions {
  const { authProvider: create } = options;
  if (!create) return options;
  const latest = new Map<
    string,
    { settings: OAuthSettings; provider: ReturnType<typeof create> }
  >();
  return {
    ...options,
    authProvider: (settings, name) => {
      if (!isDeepStrictEqual(latest.get(name)?.settings, settings)) {
        latest.set(name, { settings, provider: create(settings, name) });
      }
      return latest.get(name)?.provider;
    },
  };
}

/**
 * Emits when files may have changed and are still again. Polling follows the path, not the inode:
 * it sees a rename, a swapped symlink, a mounted volume, and a folder that does not exist yet.
 */
function changes({ files, held }: Snapshot, interval: number): Observable<unknown> {
  const each = files.map((file) =>
    fromEventPattern(
      (listener) => watchFile(file, { interval }, listener),
      (listener) => unwatchFile(file, listener),
    ),
  );
  // The first emission covers a change between the last read and the start of the watch.
  const checks = held?.until === 'still' ? PATIENT_CHECKS : 2;
  return merge(...each).pipe(
    startWith(undefined),
    debounceTime(Math.min(checks * interval, 2 ** 30)),
  );
}

/**
 * Follows a config file, and the files that it names, for a client's `connections` option.
 *
 * @remarks
 * While the file is missing, empty, broken or half written, the latest good map stands (at first, an empty one)
 * and the reason goes to `warnings$`. Watching lasts while there is a subscriber.
 *
 * @example
 * ```ts
 * const mcp = createAsyncClient({ connections: watchConfig('.cursor/mcp.json') });
 * ```
 */
export function watchConfig(
  path: string | URL,
  options: WatchOptions = {},
): LiveConnections & { readonly warnings$: Observable<string> } {
  const file = resolve(toPath(path));
  const { intervalMs = 200 } = options;
  if (!Number.isInteger(intervalMs) || intervalMs < 1 || intervalMs > 2 ** 30) {
    throw new McpClientError(
      'config',
      'intervalMs must be a whole number of milliseconds, at least 1.',
    );
  }
  const lasting = withLastingProviders(options);
  const snapshots$ = defer(() => [snapshot(file, lasting)]).pipe(
    expand((last) =>
      changes(last, intervalMs).pipe(
        map(() => snapshot(file, lasting, last)),
        filter((next) => !isDeepStrictEqual(next, last)),
        take(1),
      ),
    ),
    shareReplay({ bufferSize: 1, refCount: true }),
  );
  const connections$ = snapshots$.pipe(
    map(({ good }) => good?.connections ?? {}),
    distinctUntilChanged<ConnectionMap>(isDeepStrictEqual),
  );
  const warnings$ = snapshots$.pipe(
    map(({ warnings }) => warnings),
    startWith<readonly string[]>([]),
    pairwise(),
    mergeMap(([before, now]) => now.filter((warning) => !before.includes(warning))),
  );
  return Object.assign(connections$, { warnings$ });
}
