import type { CompleteRequestParams, CompleteResult, Resource } from '@modelcontextprotocol/client';
import type { ResourceTemplateType } from '@modelcontextprotocol/client';
import { concatMap, map, of, type Observable } from 'rxjs';
import type { McpAsyncClient, McpConnection, RequestOptions } from '../index.js';
import { denied, type Access, type UriFilter } from './access.js';
import { contentUri, splitContentUri } from './contentUri.js';
import { checkName, entriesOf, onlyOne } from './entries.js';
import { gather } from './gather.js';
import { readOnce, watch, type Target } from './read.js';
import { connectionNames, present, reach, withinLimits } from './servers.js';
import { fillTemplate } from './uris.js';

type TemplateCompletion = CompleteRequestParams & {
  readonly ref: { readonly type: 'ref/resource' };
};

/** All servers' resources or templates, and the way from a name to its server. */
function uriList<Definition extends object>(
  client: McpAsyncClient,
  access: Access,
  what: string,
  list: (connection: McpConnection) => Observable<readonly Definition[]>,
  uriOf: (definition: Definition) => string,
) {
  const entries$ = gather(
    client,
    entriesOf({
      list,
      nameOf: (connection, definition) => contentUri(connection, uriOf(definition)),
      filter: (server) =>
        access.liveUris(server).pipe(map((isAllowed) => (each) => isAllowed(uriOf(each)))),
    }),
  );
  const onlyServerWith = (uri: string) =>
    present(entries$).pipe(
      map((all) => all.filter(({ definition }) => uriOf(definition) === uri)),
      map((found) => ({ connection: onlyOne(what, uri, found).connection.name, uri })),
    );
  const find = (name: string): Observable<Target> =>
    present(connectionNames(client)).pipe(
      map((connections) => splitContentUri(connections, checkName(what, name))),
      concatMap((split) => (split ? of(split) : onlyServerWith(name))),
      concatMap(({ connection, uri }) =>
        reach(client, connection).pipe(map((server) => ({ server, uri }))),
      ),
    );
  return { entries$, find };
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
  const resources = uriList<Resource>(
    client,
    access,
    'resource',
    (each) => each.resources$,
    ({ uri }) => uri,
  );
  const templates = uriList<ResourceTemplateType>(
    client,
    access,
    'template',
    (each) => each.resourceTemplates$,
    ({ uriTemplate }) => uriTemplate,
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
    resources$: resources.entries$,
    resourceTemplates$: templates.entries$,
    readResource: (name: string, options?: RequestOptions) =>
      withinLimits(resources.find(name), options, (target) => readOnce(access, target, options)),
    watchResource: (name: string) =>
      resources.find(name).pipe(concatMap((target) => watch(access, target))),
    completeTemplate: (params: TemplateCompletion, options?: RequestOptions) =>
      withinLimits(templates.find(params.ref.uri), options, (target) =>
        completeAt(target, params, options),
      ),
  };
}
