import { distinctUntilChanged, map, tap } from 'rxjs';
import { syncSource } from '../client/syncSource.js';
import { asFront } from '../client/toolSource.js';
import { toolCallbackProvider } from '../client/toolCallbacks.js';
import { onlyResult } from '../call/onlyResult.js';
import { lazily, memoize } from '../data/memoize.js';
import { findByName } from '../data/byName.js';
import { sameItems } from '../data/values.js';
import { isForModels } from '../model/visibility.js';
import type { McpTool, SyncToolSource, ToolCaller, ToolOperator, ToolSource } from '../index.js';
import { adviseOnUnknownTool, callToolOver } from './callTool.js';
import { checkSearchOptions, isOwnName } from './options.js';
import type { ToolRanker, ToolSearchOptions } from './options.js';
import { searchTool } from './searchTool.js';
import { mapTools } from '../operators/mapTools.js';

interface Settings {
  readonly limit: number;
  readonly rank: ToolRanker | undefined;
  readonly isAlways: (tool: McpTool) => boolean;
}

const keep = (wanted: (tool: McpTool) => boolean): ToolOperator =>
  map(
    memoize((tools: readonly McpTool[]) =>
      // A list that stays whole keeps its index of names.
      tools.every(wanted) ? tools : Object.freeze(tools.filter(wanted)),
    ),
  );

const sameOrigin = (a: McpTool, b: McpTool) =>
  a.definition.name === b.definition.name && a.connection.name === b.connection.name;

/** Marks, in merged sources, the tools that a search hides. */
const HIDDEN = Symbol('hidden');

const marked = (tool: McpTool, isHidden: boolean) => ({ ...tool, [HIDDEN]: isHidden });
const isUnmarked = (tool: McpTool) => !Reflect.get(tool, HIDDEN);

/** A view beneath the search. The tools of `always` stay listed, whatever the operators rename them to. */
function viewBeneath(catalog: ToolSource, settings: Settings, operators: ToolOperator[]) {
  let always: readonly McpTool[] = [];
  const noteAlways: ToolOperator = tap((tools) => (always = tools.filter(settings.isAlways)));
  return searchOver(catalog.view(noteAlways, ...operators), {
    ...settings,
    isAlways: (tool) => always.some((each) => sameOrigin(each, tool)),
  });
}

function searchOver(source: ToolSource, settings: Settings): ToolSource {
  const catalog = source.view(keep(isForModels));
  const always = catalog.view(keep((tool) => settings.isAlways(tool) && !isOwnName(tool.name)));
  const search = searchTool(catalog, settings.limit, settings.rank);
  const own = [search, callToolOver(catalog, search.connection)];

  const streamTool: ToolCaller['streamTool'] = (name, args, options) =>
    findByName(own, name)?.invoke(args, options) ??
    always.streamTool(name, args, options).pipe(adviseOnUnknownTool());
  const caller: ToolCaller = {
    tools$: always.tools$.pipe(
      map(memoize((tools: readonly McpTool[]) => Object.freeze([...own, ...tools]))),
      distinctUntilChanged(sameItems),
    ),
    streamTool,
    callTool: (name, args, options) => streamTool(name, args, options).pipe(onlyResult(name)),
  };
  const front: ToolSource = {
    ...caller,
    ...(source.toolCallbackProvider && { toolCallbackProvider: toolCallbackProvider(caller) }),
    status$: catalog.status$,
    events$: catalog.events$,
    view: (...operators) => viewBeneath(catalog, settings, operators),
  };
  return asFront(front, {
    behind: lazily(() => catalog.view(mapTools((tool) => marked(tool, !settings.isAlways(tool))))),
    putBefore: (merged) => searchOver(merged, { ...settings, isAlways: isUnmarked }),
  });
}

/**
 * Puts a catalog behind two tools, `search_tools` and `call_tool`, so that a model reads only the
 * definitions that it needs.
 *
 * @remarks
 * The result is a source like a view, with nothing to close. Its `view(…)` applies beneath the
 * search, so a filter limits what is found and called. Policies and events name the real tool.
 *
 * @throws `McpClientError` with the code `config`, if the options are wrong.
 * @example
 * ```ts
 * createChatClient({ model, tools: toolSearch(mcp, { always: ['read_file'] }) });
 * ```
 */
export function toolSearch(source: ToolSource, options?: ToolSearchOptions): ToolSource;
/** For the sync facade. */
export function toolSearch(source: SyncToolSource, options?: ToolSearchOptions): SyncToolSource;
/** For a source of either facade. */
export function toolSearch(
  source: ToolSource | SyncToolSource,
  options?: ToolSearchOptions,
): ToolSource | SyncToolSource;
export function toolSearch(
  source: ToolSource | SyncToolSource,
  { limit = 5, always = [], rank }: ToolSearchOptions = {},
): ToolSource | SyncToolSource {
  checkSearchOptions(source, { limit, always, rank });
  const names = new Set(always);
  const settings: Settings = { limit, rank, isAlways: ({ name }) => names.has(name) };
  return 'async' in source
    ? syncSource(searchOver(source.async, settings))
    : searchOver(source, settings);
}
