import type { CompleteRequestParams, CompleteResult, Resource } from '@modelcontextprotocol/client';
import type { ResourceTemplateType } from '@modelcontextprotocol/client';
import { concatMap, map, of, type Observable } from 'rxjs';
import { excerpt } from '../data/text.js';
import type { McpAsyncClient, McpConnection, RequestOptions } from '../index.js';
import { denied, type Access, type UriFilter } from './access.js';
import { contentUri, splitContentUri } from './contentUri.js';
import { checkName, entriesOf, onlyOne } from './entries.js';
import { gather } from './gather.js';
import { readOnce, watch, type Target } from './read.js';
import { connectionNames, present, reach, withinLimits, type Reach } from './servers.js';
import type { ContentEntry, McpContent } from './types.js';
import { fillTemplate, fitsTemplate } from './uris.js';

type TemplateCompletion = CompleteRequestParams & {
  readonly ref: { readonly type: 'ref/resource' };
};

/** All servers' resources or templates. */
function uriList<Definition extends object>(
  client: McpAsyncClient,
  access: Access,
  list: (connection: McpConnection) => Observable<readonly Definition[]>,
  uriOf: (definition: Definition) => string,
) {
  return gather(
    client,
    entriesOf({
      list,
      nameOf: (connection, definition) => contentUri(connection, uriOf(definition)),
      filter: (server) =>
        access.liveUris(server).pipe(map((isAllowed) => (each) => isAllowed(uriOf(each)))),
    }),
  );
}

/** The connections that list a URI or, if none does, those with a template that fits it. */
export function serversWith(
  { resources$, resourceTemplates$ }: Pick<McpContent, 'resources$' | 'resourceTemplates$'>,
  uri: string,
): Observable<readonly string[]> {
  const those = <D>(entries$: Observable<readonly ContentEntry<D>[]>, has: (it: D) => boolean) =>
    present(entries$).pipe(
      map((all) => all.filter(({ definition }) => has(definition))),
      map((found) => [...new Set(found.map(({ connection }) => connection.name))]),
    );
  const fitting$ = those(resourceTemplates$, ({ uriTemplate }) => fitsTemplate(uriTemplate, uri));
  return those(resources$, (resource) => resource.uri === uri).pipe(
    concatMap((listing) => (listing.length > 0 ? of(listing) : fitting$)),
  );
}

/** The way from a name to its server. `serversFor` gives those that have a URI without a connection in it. */
function finder(
  client: McpAsyncClient,
  what: string,
  serversFor: (uri: string) => Observable<readonly string[]>,
) {
  const onlyServerWith = (uri: string, [first = '', second]: readonly string[]) =>
    serversFor(uri).pipe(
      map((servers) => {
        const found = servers.map((connection) => ({
          connection,
          name: contentUri(connection, uri),
        }));
        const form = first && !second ? contentUri(first, uri) : `CONNECTION+${uri}`;
        const advice = ` To ask a server all the same, write "${excerpt(form)}".`;
        return { connection: onlyOne(what, uri, found, advice).connection, uri };
      }),
    );
  return (name: string) =>
    (reach: Reach): Observable<Target> =>
      present(connectionNames(client)).pipe(
        concatMap((connections) => {
          const split = splitContentUri(connections, checkName(what, name));
          return split ? of(split) : onlyServerWith(name, connections);
        }),
        concatMap(({ connection, uri }) =>
          reach(connection).pipe(map((server) => ({ server, uri }))),
        ),
      );
}

/** A completion without the values that would lead to a refused URI. */
function allowedValues({ ref, argument, context }: TemplateCompletion, isAllowed: UriFilter) {
  return (result: CompleteResult): CompleteResult => {
    const { values: all, total, ...completion } = result.completion;
    const uriWith = (value: string) =>
      fillTemplate(ref.uri, { ...context?.arguments, [argument.name]: value });
    const values = all.filter((value) => isAllowed(uriWith(value)));
    // The total would count what is hidden.
    return values.length === all.length
      ? result
      : { ...result, completion: { ...completion, values } };
  };
}

/** All servers' resources and templates. */
export function resourcesOf(client: McpAsyncClient, access: Access) {
  const resources$ = uriList<Resource>(
    client,
    access,
    (each) => each.resources$,
    ({ uri }) => uri,
  );
  const resourceTemplates$ = uriList<ResourceTemplateType>(
    client,
    access,
    (each) => each.resourceTemplates$,
    ({ uriTemplate }) => uriTemplate,
  );
  const findResource = finder(client, 'resource', (uri) =>
    serversWith({ resources$, resourceTemplates$ }, uri),
  );
  const findTemplate = finder(client, 'template', (uri) =>
    present(resourceTemplates$).pipe(
      map((all) => all.filter(({ definition }) => definition.uriTemplate === uri)),
      map((found) => found.map(({ connection }) => connection.name)),
    ),
  );

  const completeAt = (
    { server, uri }: Target,
    given: TemplateCompletion,
    options?: RequestOptions,
  ) =>
    present(access.liveUris(server)).pipe(
      concatMap((isAllowed) => {
        if (!isAllowed(uri)) throw denied(server.info, uri);
        const params = { ...given, ref: { ...given.ref, uri } };
        return server.connection
          .complete(params, options)
          .pipe(map(allowedValues(params, isAllowed)));
      }),
    );

  return {
    resources$,
    resourceTemplates$,
    readResource: (name: string, options?: RequestOptions) =>
      withinLimits(client, findResource(name), options, (target) =>
        readOnce(access, target, options),
      ),
    watchResource: (name: string) =>
      findResource(name)((connection) => reach(client, connection)).pipe(
        concatMap((target) => watch(access, target)),
      ),
    completeTemplate: (params: TemplateCompletion, options?: RequestOptions) =>
      withinLimits(client, findTemplate(params.ref.uri), options, (target) =>
        completeAt(target, params, options),
      ),
  };
}
