import type { GetPromptResult, Prompt } from '@modelcontextprotocol/client';
import { concatMap, map, of, type Observable } from 'rxjs';
import type { McpAsyncClient, RequestOptions } from '../index.js';
import { abortOn } from '../rx/abortOn.js';
import { withContentUri } from './contentUri.js';
import { denied, entriesOf, onlyOne, setApart } from './entries.js';
import { gather } from './gather.js';
import { connectionNames, present, reach } from './servers.js';
import type { ContentFilter } from './types.js';

/** All servers' prompts. */
export function promptsOf(client: McpAsyncClient, allow: ContentFilter) {
  const gathered = gather(
    client,
    entriesOf({
      list: ({ prompts$ }) => prompts$,
      nameOf: (connection, { name }) => `${connection}_${name}`,
      isAllowed: (connection, { name }) => allow(connection, { name }),
    }),
  );
  const prompts$ = gathered().pipe(setApart((prompt: Prompt) => prompt.name));

  const listing = (name: string) =>
    present(prompts$).pipe(
      map((all) => {
        const exact = all.filter((each) => each.name === name);
        const alike = all.filter(({ connection, definition }) =>
          [definition.name, `${connection.name}_${definition.name}`].includes(name),
        );
        const { connection, definition } = onlyOne('prompt', name, exact.length ? exact : alike);
        return { connection: connection.name, name: definition.name };
      }),
    );
  const findPrompt = (wanted: string, options?: RequestOptions) =>
    present(connectionNames(client)).pipe(
      map((connections) => connections.filter((each) => wanted.startsWith(`${each}_`))),
      concatMap(([connection, other]) =>
        connection !== undefined && other === undefined
          ? of({ connection, name: wanted.slice(connection.length + 1) })
          : listing(wanted),
      ),
      concatMap(({ connection, name }) =>
        reach(client, connection, options).pipe(
          map((server) => {
            if (!allow(server.info, { name })) throw denied(server.info, name);
            return { server, name };
          }),
        ),
      ),
      abortOn(options?.signal),
    );

  const getPrompt = (
    wanted: string,
    args?: Readonly<Record<string, string>>,
    options?: RequestOptions,
  ): Observable<GetPromptResult> =>
    findPrompt(wanted, options).pipe(
      concatMap(({ server: { connection, info }, name }) =>
        connection.getPrompt(name, args, options).pipe(
          map((result) => ({
            ...result,
            messages: result.messages.map((message) => ({
              ...message,
              content: withContentUri(info.name, message.content),
            })),
          })),
        ),
      ),
    );

  return { prompts$, findPrompt, getPrompt };
}
