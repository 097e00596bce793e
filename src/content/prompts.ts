import type { CompleteRequestParams, GetPromptResult, Prompt } from '@modelcontextprotocol/client';
import type { PromptMessage } from '@modelcontextprotocol/client';
import { concatMap, map, of, tap, type Observable } from 'rxjs';
import type { McpAsyncClient, RequestOptions } from '../index.js';
import { denied, type Access } from './access.js';
import { withContentUri } from './contentUri.js';
import { checkName, entriesOf, findNamed, setApart } from './entries.js';
import { gather } from './gather.js';
import { connectionNames, present, withinLimits, type Reach, type Server } from './servers.js';

type PromptCompletion = CompleteRequestParams & { readonly ref: { readonly type: 'ref/prompt' } };

const ownName = ({ name }: Prompt) => name;

/** The URI that a message links or embeds. */
function uriIn({ content }: PromptMessage): string | undefined {
  if (content.type === 'resource') return content.resource.uri;
  return content.type === 'resource_link' ? content.uri : undefined;
}

/** All servers' prompts. */
export function promptsOf(client: McpAsyncClient, access: Access) {
  const prompts$ = gather(
    client,
    entriesOf({
      list: ({ prompts$ }) => prompts$,
      nameOf: (connection, { name }) => `${connection}_${name}`,
      filter: ({ info }) => of(({ name }: Prompt) => access.allowsPrompt(info, name)),
    }),
  ).pipe(setApart(ownName));

  const lookUp = (wanted: string) =>
    present(prompts$).pipe(
      map((all) => findNamed('prompt', wanted, all, ownName)),
      map(({ connection, definition }) => ({ connection: connection.name, name: definition.name })),
    );
  // A name that only one connection can have given needs no list, and so waits for no other server.
  const find = (wanted: string) => (reach: Reach) =>
    present(connectionNames(client)).pipe(
      tap(() => checkName('prompt', wanted)),
      map((connections) => connections.filter((each) => wanted.startsWith(`${each}_`))),
      concatMap(([connection, other]) =>
        connection !== undefined && other === undefined
          ? of({ connection, name: wanted.slice(connection.length + 1) })
          : lookUp(wanted),
      ),
      concatMap(({ connection, name }) =>
        reach(connection).pipe(map((server) => ({ server, name }))),
      ),
      tap(({ server: { info }, name }) => {
        if (!access.allowsPrompt(info, name)) throw denied(info, name);
      }),
    );

  /** A prompt with content's names for its resources, and without those that are refused. */
  const forCaller = (server: Server, result: GetPromptResult): Observable<GetPromptResult> =>
    present(access.liveUris(server)).pipe(
      map((isAllowed) => ({
        ...result,
        messages: result.messages
          .filter((message) => {
            const uri = uriIn(message);
            return uri === undefined || isAllowed(uri);
          })
          .map((message) => ({
            ...message,
            content: withContentUri(server.info.name, message.content),
          })),
      })),
    );

  return {
    prompts$,
    getPrompt: (
      wanted: string,
      args?: Readonly<Record<string, string>>,
      options?: RequestOptions,
    ) =>
      withinLimits(client, find(wanted), options, ({ server, name }) =>
        server.connection
          .getPrompt(name, args, options)
          .pipe(concatMap((result) => forCaller(server, result))),
      ),
    completePrompt: ({ ref, ...params }: PromptCompletion, options?: RequestOptions) =>
      withinLimits(client, find(ref.name), options, ({ server, name }) =>
        server.connection.complete({ ...params, ref: { ...ref, name } }, options),
      ),
  };
}
