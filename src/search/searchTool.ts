import { concatMap, concatWith, defer, ignoreElements, map, take, takeUntil } from 'rxjs';
import { throwError, throwIfEmpty, type Observable } from 'rxjs';
import { fromAnswer } from '../rx/answer.js';
import { catalogOf } from '../client/toolSource.js';
import { closedError } from '../model/errors.js';
import { findByName } from '../data/byName.js';
import { localTool, McpClientError, type McpTool, type ToolSource } from '../index.js';
import { CALL_TOOL, isLimit, SEARCH_TOOLS, type ToolRanker } from './options.js';
import { createToolRanker } from './ranker.js';

/** The most that a model may ask for, so that one search cannot fill its context. */
const MAX_LIMIT = 50;
const MAX_QUERY_LENGTH = 2000;

interface Search {
  readonly query: string;
  readonly limit: number;
}

const invalid = (problem: string) =>
  new McpClientError('invalid-arguments', `${SEARCH_TOOLS} needs ${problem}.`, { ran: 'no' });

function readSearch({ query, limit }: { query?: unknown; limit?: unknown }, usual: number): Search {
  if (typeof query !== 'string' || query.trim() === '') {
    throw invalid('a "query": a few words on what the tool should do');
  }
  if (query.length > MAX_QUERY_LENGTH) {
    throw invalid(`a "query" of at most ${MAX_QUERY_LENGTH} characters`);
  }
  const asked = typeof limit === 'string' ? Number(limit) : (limit ?? usual);
  if (!isLimit(asked)) throw invalid('a "limit" of at least 1, as a whole number, or none');
  return { query, limit: Math.min(asked, Math.max(usual, MAX_LIMIT)) };
}

/** What a ranking chose, each tool once and as the catalog has it. It cannot bring back a tool that policy left out. */
function listed(ranked: readonly McpTool[], tools: readonly McpTool[]): McpTool[] {
  const names = Array.isArray(ranked) ? ranked.map((tool?: McpTool) => tool?.name) : [undefined];
  if (!names.every((name) => typeof name === 'string')) {
    throw new Error('The "rank" of toolSearch must give an array of tools.');
  }
  return [...new Set(names)].flatMap((name) => findByName(tools, name) ?? []);
}

const describe = ({ name, definition: { description, title, inputSchema } }: McpTool) => ({
  name,
  description: description || title || '',
  inputSchema,
});

/** The tool `search_tools`, over a catalog. */
export function searchTool(catalog: ToolSource, usualLimit: number, rank?: ToolRanker): McpTool {
  const byWords = createToolRanker();
  const own = catalogOf(catalog);
  // `tools$` makes each tool anew, so that it can be called. Only a user's `rank` could do that.
  const lists$ =
    own && !rank ? own.used$.pipe(takeUntil(own.backing.awaitingTools$)) : catalog.tools$;
  const find = ({ query, limit }: Search, tools: readonly McpTool[]) =>
    fromAnswer(() => (rank ? rank(query, tools) : byWords(query, tools, limit))).pipe(
      throwIfEmpty(() => new Error('The "rank" of toolSearch ended without an answer.')),
      map((ranked) => ({ tools: listed(ranked, tools).slice(0, limit).map(describe) })),
    );

  const tool = localTool({
    name: SEARCH_TOOLS,
    description:
      'Searches the many tools that are available but not listed here. Use it before you conclude that something cannot be done. ' +
      `It gives each match's name, description and inputSchema; run one with ${CALL_TOOL}. ` +
      'Search for one capability at a time. If nothing fits, try other words.',
    inputSchema: {
      type: 'object',
      properties: {
        query: {
          type: 'string',
          description: 'Keywords for what the tool does, such as "create calendar event".',
        },
        limit: { type: 'integer', description: `How many tools to give. Usually ${usualLimit}.` },
      },
      required: ['query'],
    },
    annotations: { readOnlyHint: true },
    run: (search: Search) =>
      lists$.pipe(
        take(1),
        throwIfEmpty(closedError),
        concatMap((tools) => find(search, tools)),
      ),
  });

  const life$: Observable<unknown> = own?.backing.closed$ ?? catalog.status$;
  const closed$ = life$.pipe(ignoreElements(), concatWith(throwError(closedError)));
  return {
    ...tool,
    invoke: (args, options) =>
      defer(() => tool.invoke(readSearch(args ?? {}, usualLimit), options)).pipe(
        takeUntil(closed$),
      ),
  };
}
