import { unwatchFile, watchFile } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { debounceTime, defer, distinctUntilChanged, expand, filter, fromEventPattern } from 'rxjs';
import { map, merge, mergeMap, pairwise, scan, shareReplay, startWith, take } from 'rxjs';
import type { Observable } from 'rxjs';
import { defined } from '../data/values.js';
import { McpClientError, type ConnectionMap, type LiveConnections } from '../index.js';
import { readConfig, toPath } from './loadConfig.js';
import type { LoadedConfig, OAuthSettings, WatchOptions } from './options.js';
import { Reading } from './reading.js';

/** What one look at the files found. */
interface Snapshot {
  /** Absent if the files are broken. */
  readonly connections?: ConnectionMap;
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

function snapshot(path: string, options: WatchOptions): Snapshot {
  const reading = new Reading(options);
  try {
    const config = readConfig(reading, path);
    return { connections: liveShare(config), warnings: config.warnings, files: [...reading.files] };
  } catch (error) {
    if (!(error instanceof McpClientError)) throw error;
    const warning = `The servers stay as they are until this is fixed. ${error.message}`;
    return { warnings: [warning], files: [...reading.files] };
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
function changes(files: readonly string[], interval: number): Observable<unknown> {
  const each = files.map((file) =>
    fromEventPattern(
      (listener) => watchFile(file, { interval }, listener),
      (listener) => unwatchFile(file, listener),
    ),
  );
  // The first emission covers a change between the last read and the start of the watch.
  return merge(...each).pipe(startWith(undefined), debounceTime(2 * interval));
}

/**
 * Follows a config file, and the files that it names, for a client's `connections` option.
 *
 * @remarks
 * While the file is missing, empty or broken, the latest good map stands (at first, an empty one)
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
      changes(last.files, intervalMs).pipe(
        map(() => snapshot(file, lasting)),
        filter((next) => !isDeepStrictEqual(next, last)),
        take(1),
      ),
    ),
    shareReplay({ bufferSize: 1, refCount: true }),
  );
  const connections$ = snapshots$.pipe(
    scan((good: ConnectionMap, { connections }) => connections ?? good, {}),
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
