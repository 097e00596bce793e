import type {
  CallToolResult,
  ContentBlock,
  ReadResourceResult,
} from '@modelcontextprotocol/client';
import { forkJoin, map } from 'rxjs';
import { excerpt } from '../data/text.js';
import { defined } from '../data/values.js';
import { localTool, type McpTool } from '../index.js';
import { present } from './servers.js';
import type { OpenedSkill, OpenSkill } from './skills.js';
import type { McpContent } from './types.js';

/** How many entries a model gets at a time. */
const PAGE_SIZE = 50;
const MAX_DESCRIPTION = 1024;

type Readable = Pick<
  McpContent,
  'resources$' | 'resourceTemplates$' | 'skills$' | 'readResource'
> & { openSkill: OpenSkill };

/** A model may send anything, and `null` for what it leaves out. */
type ListArguments = { readonly query?: unknown; readonly offset?: unknown };

const annotations = { readOnlyHint: true };
const listSchema = {
  type: 'object' as const,
  properties: {
    query: { type: 'string', description: 'Lists only the entries that contain all these words.' },
    offset: { type: 'integer', minimum: 0, description: 'The nextOffset of the previous page.' },
  },
};

/** One page of the entries that match a query, under `key`. */
function page(key: string, entries: readonly object[], { query, offset }: ListArguments) {
  const words = typeof query === 'string' ? query.toLowerCase().split(/\s+/) : [];
  const found = entries.filter((entry) => {
    const text = Object.values(entry).join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const start = Math.max(0, Math.trunc(Number(offset)) || 0);
  const end = start + PAGE_SIZE;
  return {
    [key]: found.slice(start, end),
    total: found.length,
    ...(end < found.length && { nextOffset: end }),
  };
}

function summary({
  title,
  name,
  description,
  mimeType,
}: {
  title?: string;
  name: string;
  description?: string;
  mimeType?: string;
}) {
  return defined({
    name: title ?? name,
    description: description && excerpt(description, MAX_DESCRIPTION),
    mimeType,
  });
}

const blocksOf = ({ contents }: ReadResourceResult) =>
  contents.map((resource): ContentBlock => ({ type: 'resource', resource }));

/** The line above a skill's instructions. A model must be able to tell a server's words from its user's. */
function heading({ entry: { name, connection }, paths }: OpenedSkill): ContentBlock {
  const files =
    paths.length > 0 ? ` Its other files, for read_skill: ${JSON.stringify(paths)}` : '';
  return {
    type: 'text',
    text: `The skill "${name}", from the MCP server "${connection.name}".${files}`,
  };
}

/** The local tools with which a model lists and reads resources and skills. */
export function contentTools(content: Readable): readonly McpTool[] {
  return Object.freeze([
    localTool({
      name: 'list_resources',
      description:
        'Lists the resources (files, documents, records) that the connected servers offer, for read_resource. Fill in the {variables} of a uriTemplate to get a uri.',
      inputSchema: listSchema,
      annotations,
      run: (args: ListArguments) =>
        forkJoin([present(content.resourceTemplates$), present(content.resources$)]).pipe(
          map(([templates, resources]) => [
            ...templates.map(({ name, definition }) => ({
              uriTemplate: name,
              ...summary(definition),
            })),
            ...resources.map(({ name, definition }) => ({ uri: name, ...summary(definition) })),
          ]),
          map((entries) => page('resources', entries, args)),
        ),
    }),
    localTool({
      name: 'read_resource',
      description: 'Reads a resource, by a uri from list_resources or from a link in a result.',
      inputSchema: { type: 'object', properties: { uri: { type: 'string' } }, required: ['uri'] },
      annotations,
      run: ({ uri }: { uri: string }, { context }) =>
        content
          .readResource(uri, { context })
          .pipe(map((result): CallToolResult => ({ content: blocksOf(result) }))),
    }),
    localTool({
      name: 'list_skills',
      description:
        'Lists the skills that the connected servers offer: instructions for particular tasks. If one suits your task, load it with read_skill first.',
      inputSchema: listSchema,
      annotations,
      run: (args: ListArguments) =>
        present(content.skills$).pipe(
          map((skills) =>
            skills.map(({ name, definition }) =>
              summary({ name, description: definition.frontmatter.description }),
            ),
          ),
          map((entries) => page('skills', entries, args)),
        ),
    }),
    localTool({
      name: 'read_skill',
      description: "Reads a skill's instructions, or one of the files that they refer to.",
      inputSchema: {
        type: 'object',
        properties: {
          name: { type: 'string', description: 'A name from list_skills.' },
          path: {
            type: 'string',
            description: "A file in the skill's folder. Leave it out for the instructions.",
          },
        },
        required: ['name'],
      },
      annotations,
      run: ({ name, path }: { name: string; path?: string | null }, { context }) =>
        content.openSkill(name, path || undefined, { context }).pipe(
          map((opened): CallToolResult => ({
            content: [...(path ? [] : [heading(opened)]), ...blocksOf(opened.result)],
          })),
        ),
    }),
  ]);
}
