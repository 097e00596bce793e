import { concat, connect, defer, filter, finalize, ignoreElements, map } from 'rxjs';
import { skipWhile, startWith, Subject, switchMap, takeUntil, type Observable } from 'rxjs';
import type { Answer, Cancellation } from '../rx/answer.js';
import { McpClientError } from '../model/errors.js';
import { checkStorageOptions, lockOf, type StorageOptions } from '../model/storage.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { mapTools } from './mapTools.js';
import { pinStore } from './pinStore.js';
import { fingerprint, ServerPins, type ToolChange } from './serverPins.js';
import { groupBy } from '../data/values.js';

export type { ToolChange };

/** Settings for {@link pinTools}. */
export interface PinToolsOptions extends StorageOptions {
  /**
   * Asked once about each changed or new definition. `true` pins it and lists the tool. `signal`
   * aborts when the tool changes again, or the client closes.
   */
  readonly onChange?: (change: ToolChange, cancellation: Cancellation) => Answer<boolean>;
}

type Tools = readonly McpTool[];

function pinned(source: Observable<Tools>, options: PinToolsOptions): Observable<Tools> {
  const servers = new Map<string, ServerPins>();
  const some = (flag: 'loading' | 'busy') => [...servers.values()].some((pins) => pins[flag]);
  const changes = new Subject<void>();
  const nowAndOnChange$ = changes.pipe(startWith(undefined));
  const warners = new WeakMap<McpTool, (message: string) => void>();
  const scope = {
    onChange: options.onChange,
    warn: (tool: McpTool, message: string) => warners.get(tool)?.(message),
    notify: () => changes.next(),
  };

  const admitted = (tools: Tools) => {
    for (const [name, own] of groupBy(tools, ({ connection }) => connection.name)) {
      if (servers.has(name)) servers.get(name)?.see(own);
      else servers.set(name, new ServerPins(own, { ...scope, store: pinStore(options, name) }));
    }
    return nowAndOnChange$.pipe(
      map(() => tools.filter((tool) => servers.get(tool.connection.name)?.admits(tool))),
    );
  };
  const idle$ = nowAndOnChange$.pipe(filter(() => !some('busy')));

  return source.pipe(
    mapTools((tool, { warn }) => {
      // Here, so that a definition which is not JSON costs only its own tool.
      fingerprint(tool.definition);
      warners.set(tool, warn);
      return tool;
    }),
    connect((tools$) =>
      tools$.pipe(switchMap(admitted), takeUntil(concat(tools$.pipe(ignoreElements()), idle$))),
    ),
    // Only the first list waits for the storage. A later one may have a tool to withdraw.
    skipWhile(() => some('loading')),
    finalize(() => servers.forEach((pins) => pins.close())),
  );
}

/**
 * Stops a server from quietly changing its tools. Their definitions are stored when the server is
 * first seen; a tool that later differs, or is new, is left out with a warning until `onChange` accepts it.
 *
 * @remarks
 * The order of keys is no change. While a server's pins cannot be read or saved, its tools are left out.
 *
 * @throws {@link McpClientError} with the code `config`, if the options are wrong.
 * @example
 * ```ts
 * pinTools({ storage, key: userId, onChange: ({ tool, before }) => showDiff(before, tool.definition) });
 * ```
 */
export function pinTools(options: PinToolsOptions): ToolOperator {
  checkStorageOptions('pinTools', options);
  lockOf('pinTools', options.storage);
  if (options.onChange !== undefined && typeof options.onChange !== 'function') {
    throw new McpClientError('config', 'The onChange of pinTools must be a function.');
  }
  // `mapTools` freezes each list, and drops one that is the same as the last.
  return (source) => defer(() => pinned(source, options)).pipe(mapTools((tool) => tool));
}
