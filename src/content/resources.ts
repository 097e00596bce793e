import type { ReadResourceResult } from '@modelcontextprotocol/client';
import { concatMap, map, of, type Observable } from 'rxjs';
import type { McpAsyncClient, RequestOptions } from '../index.js';
import { abortOn } from '../rx/abortOn.js';
import { contentUri, splitContentUri } from './contentUri.js';
import { denied, entriesOf, onlyOne } from './entries.js';
import { gather } from './gather.js';
import { connectionNames, present, reach, type Server } from './servers.js';
import type { ContentFilter } from './types.js';

/** All servers' resources and templates. */
export function resourcesOf(client: McpAsyncClient, allow: ContentFilter) {
  const resources$ = gather(
    client,
    entriesOf({
      list: ({ resources$ }) => resources$,
      nameOf: (connection, { uri }) => contentUri(connection, uri),
      isAllowed: (connection, { uri }) => allow(connection, { uri }),
    }),
  )();
  const resourceTemplates$ = gather(
    client,
    entriesOf({
      list: ({ resourceTemplates$ }) => resourceTemplates$,
      nameOf: (connection, { uriTemplate }) => contentUri(connection, uriTemplate),
      isAllowed: (connection, { uriTemplate }) => allow(connection, { uri: uriTemplate }),
    }),
  )();

  const listing = (uri: string) =>
    present(resources$).pipe(
      map((all) => all.filter(({ definition }) => definition.uri === uri)),
      map((found) => ({ connection: onlyOne('resource', uri, found).connection.name, uri })),
    );
  const listingTemplate = (uri: string) =>
    present(resourceTemplates$).pipe(
      map((all) => all.filter(({ definition }) => definition.uriTemplate === uri)),
      map((found) => ({ connection: onlyOne('template', uri, found).connection.name, uri })),
    );
  const find = (bare: typeof listing, name: string, options?: RequestOptions) =>
    present(connectionNames(client)).pipe(
      map((connections) => splitContentUri(connections, name)),
      concatMap((split) => (split ? of(split) : bare(name))),
      concatMap(({ connection, uri }) =>
        reach(client, connection, options).pipe(
          map((server) => {
            if (!allow(server.info, { uri })) throw denied(server.info, uri);
            return { server, uri };
          }),
        ),
      ),
      abortOn(options?.signal),
    );
  const renamed = ({ info }: Server) =>
    map((result: ReadResourceResult) => ({
      ...result,
      contents: result.contents
        .filter(({ uri }) => allow(info, { uri }))
        .map((each) => ({ ...each, uri: contentUri(info.name, each.uri) })),
    }));

  return {
    resources$,
    resourceTemplates$,
    findTemplate: (name: string, options?: RequestOptions) => find(listingTemplate, name, options),
    readResource: (name: string, options?: RequestOptions): Observable<ReadResourceResult> =>
      find(listing, name, options).pipe(
        concatMap(({ server, uri }) =>
          server.connection.readResource(uri, options).pipe(renamed(server)),
        ),
      ),
    watchResource: (name: string): Observable<ReadResourceResult> =>
      find(listing, name).pipe(
        concatMap(({ server, uri }) => server.connection.watchResource(uri).pipe(renamed(server))),
      ),
  };
}
