import { isSpecType } from '@modelcontextprotocol/server';
import type { Prompt, Resource, ResourceTemplateType, Tool } from '@modelcontextprotocol/server';
import { map, type Observable } from 'rxjs';
import type { ContentEntry, McpContent } from '../content/index.js';
import { memoize } from '../data/memoize.js';
import { filterTools, mapTools, type McpTool, type ToolSource } from '../index.js';
import { isForModels } from '../model/visibility.js';
import { connectionOf, servedTool, withContentLinks, withPlainMeta } from './served.js';

/** Content, with its lists as hosts get them. */
export interface ServedContent {
  readonly requests: McpContent;
  readonly resources$: Observable<Resource[]>;
  readonly templates$: Observable<ResourceTemplateType[]>;
  readonly prompts$: Observable<Prompt[]>;
}

/** What a gateway serves. */
export interface Offer {
  /** The tools for models. */
  readonly source: ToolSource;
  /** The same, as hosts get them. */
  readonly tools$: Observable<Tool[]>;
  readonly content: ServedContent | undefined;
}

// All of this is made once for a source, since over HTTP the SDK makes a server for each request.

/** An entry that breaks the protocol's rules is left out, since it would fail a host's whole list. */
function listOf<T extends { _meta?: object }>(key: keyof T, fits: (value: unknown) => boolean) {
  const served = memoize(({ name, definition }: ContentEntry<T>): T[] =>
    [{ ...withPlainMeta(definition), [key]: name }].filter(fits),
  );
  return map((entries: readonly ContentEntry<T>[]) => entries.flatMap(served));
}

const servedContent = memoize((content: McpContent): ServedContent => ({
  requests: content,
  resources$: content.resources$.pipe(listOf<Resource>('uri', isSpecType.Resource)),
  templates$: content.resourceTemplates$.pipe(
    listOf<ResourceTemplateType>('uriTemplate', isSpecType.ResourceTemplate),
  ),
  prompts$: content.prompts$.pipe(listOf<Prompt>('name', isSpecType.Prompt)),
}));

const servedTools = memoize((tools: readonly McpTool[]) =>
  tools.flatMap((tool) => servedTool(tool) ?? []),
);

const forModels = filterTools((_, definition) => isForModels({ definition }));

// As an operator, it also reaches the tools behind a search.
const linking = mapTools((tool) => ({
  ...tool,
  invoke: (args, options) =>
    tool
      .invoke(args, options)
      .pipe(
        map((event) =>
          event.type === 'result'
            ? { ...event, result: withContentLinks(event.result, connectionOf(tool)) }
            : event,
        ),
      ),
}));

const plainView = memoize((source: ToolSource) => source.view(forModels));
const linkedView = memoize((source: ToolSource) => source.view(forModels, linking));

/** What a source and its content offer to hosts. */
export function offerOf(all: ToolSource, content: McpContent | undefined): Offer {
  const source = content ? linkedView(all) : plainView(all);
  const tools$ = source.tools$.pipe(map(servedTools));
  return { source, tools$, content: content && servedContent(content) };
}
