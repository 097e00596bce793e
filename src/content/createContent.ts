import { lastValueFrom, map } from 'rxjs';
import { check } from '../client/checkOptions.js';
import { current, follow } from '../client/syncSource.js';
import { leaf, shape } from '../data/codecs.js';
import { McpClientError, type McpAsyncClient, type McpSyncClient } from '../index.js';
import { Access } from './access.js';
import { promptsOf } from './prompts.js';
import { resourcesOf } from './resources.js';
import { skillsOf } from './skills.js';
import { contentTools } from './tools.js';
import type { ContentOptions, McpContent, SyncContent } from './types.js';

const optionsCodec = shape<ContentOptions>({
  allow: leaf('a function', (value) => typeof value === 'function'),
});

function asyncContent(client: McpAsyncClient, { allow }: ContentOptions): McpContent {
  const access = new Access(allow);
  const { completeTemplate, ...resources } = resourcesOf(client, access);
  const { completePrompt, ...prompts } = promptsOf(client, access);
  const { skills$, openSkill } = skillsOf(client, access);
  return {
    ...resources,
    ...prompts,
    skills$,
    tools: contentTools({ ...resources, skills$, openSkill }),
    readSkill: (name, path, options) =>
      openSkill(name, path, options).pipe(map(({ result }) => result)),
    complete: ({ ref, ...params }, options) =>
      ref.type === 'ref/prompt'
        ? completePrompt({ ...params, ref }, options)
        : completeTemplate({ ...params, ref }, options),
  };
}

function syncContent(content: McpContent): SyncContent {
  return {
    async: content,
    resources: () => current(content.resources$),
    resourceTemplates: () => current(content.resourceTemplates$),
    prompts: () => current(content.prompts$),
    skills: () => current(content.skills$),
    tools: content.tools,
    readResource: (uri, options) => lastValueFrom(content.readResource(uri, options)),
    watchResource: (uri, listener, options) =>
      follow(content.watchResource(uri), listener, options),
    readSkill: (name, path, options) => lastValueFrom(content.readSkill(name, path, options)),
    getPrompt: (name, args, options) => lastValueFrom(content.getPrompt(name, args, options)),
    complete: (params, options) => lastValueFrom(content.complete(params, options)),
  };
}

/**
 * Presents the resources, prompts and skills of all of a client's servers as one, in the client's facade.
 *
 * @remarks
 * Each name has its connection in it, so it never depends on the order of the servers. There is nothing to close.
 *
 * @throws `McpClientError` with the code `config`, if the options are wrong.
 * @example
 * ```ts
 * const content = createContent(mcp, { allow: (_, { uri }) => !uri?.endsWith('.env') });
 * content.readResource('docs+file:///a.md').subscribe(console.log);
 * ```
 */
export function createContent(client: McpAsyncClient, options?: ContentOptions): McpContent;
/** For the sync facade. */
export function createContent(client: McpSyncClient, options?: ContentOptions): SyncContent;
/** For a client of either facade. */
export function createContent(
  client: McpAsyncClient | McpSyncClient,
  options?: ContentOptions,
): McpContent | SyncContent;
export function createContent(
  client: McpAsyncClient | McpSyncClient,
  options: ContentOptions = {},
): McpContent | SyncContent {
  if (typeof (client as Partial<McpAsyncClient> | undefined)?.connection !== 'function')
    throw new McpClientError('config', 'createContent takes a client. A view has only tools.');
  const checked = check(optionsCodec, options, 'createContent');
  return 'async' in client
    ? syncContent(asyncContent(client.async, checked))
    : asyncContent(client, checked);
}
