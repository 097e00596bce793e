import { isSpecType } from '@modelcontextprotocol/server';
import type { Prompt, Resource, ResourceTemplateType, Tool } from '@modelcontextprotocol/server';
import { map, type Observable } from 'rxjs';
import { catalogOf, frontOf } from '../client/toolSource.js';
import type { ContentEntry, McpContent } from '../content/index.js';
import { memoize } from '../data/memoize.js';
import { findByName } from '../data/byName.js';
import type { DurableInsides } from '../durable/insides.js';
import { filterTools, mapTools, type McpTool, type ToolSource } from '../index.js';
import { isForModels } from '../model/visibility.js';
import { WaitingRoom } from './questions/waitingRoom.js';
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
  /** A tool of the latest list that has been made for hosts. */
  readonly toolNamed: (name: string) => McpTool | undefined;
  readonly content: ServedContent | undefined;
  readonly room: WaitingRoom;
  /** Given where calls are to be durable. */
  readonly durable?: DurableInsides;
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

/** The operators that make a catalog fit for a gateway with content. */
export const FOR_HOSTS = [forModels, linking];

const roomOf = memoize<object, WaitingRoom>(() => new WaitingRoom());

/** Stands for the client behind a source, so that a view may be made anew for each request. */
function clientBehind(source: ToolSource): object {
  const front = frontOf(source);
  return front ? clientBehind(front.behind()) : (catalogOf(source)?.backing.clients[0] ?? source);
}

function toolsOf(source: ToolSource): Omit<Offer, 'content'> {
  let latest: readonly McpTool[] = [];
  return {
    source,
    room: roomOf(clientBehind(source)),
    tools$: source.tools$.pipe(map((tools) => servedTools((latest = tools)))),
    toolNamed: (name) => findByName(latest, name),
  };
}

const plainTools = memoize((source: ToolSource) => toolsOf(source.view(forModels)));
const linkedTools = memoize((source: ToolSource) => toolsOf(source.view(...FOR_HOSTS)));

/** What a source and its content offer to hosts. */
export function offerOf(source: ToolSource, content: McpContent | undefined): Offer {
  if (!content) return { ...plainTools(source), content };
  return { ...linkedTools(source), content: servedContent(content) };
}

/** The same for a client of one user that has {@link FOR_HOSTS} among its own operators. Unlike a view's, its errors quote the servers. */
export function offerAsItIs(source: ToolSource, content: McpContent): Offer {
  return { ...toolsOf(source), content: servedContent(content) };
}
