import { catchError, concatMap, EMPTY, expand, map, of, reduce, throwError } from 'rxjs';
import type { Observable } from 'rxjs';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';
import { McpClientError, type ConnectionInfo, type RequestOptions, type Skill } from '../index.js';
import { Fault } from '../model/fault.js';
import { RPC } from '../model/rpcCodes.js';
import { present, type Server } from './servers.js';
import { hasSkills, skillsAround } from './skillEntries.js';
import type { ContentFilter } from './types.js';
import { fitsTemplate, literalsOf, plainUri } from './uris.js';

const MAX_TEMPLATE_PAGES = 1000;

/** Says whether a server's URI may be shown. */
export type UriFilter = (uri: string) => boolean;

/** The error for something that `allow` refuses. */
export function denied(
  { name: connection }: ConnectionInfo,
  what: string,
  why = '',
): McpClientError {
  const message = `"${excerpt(what)}" of connection "${connection}" is not allowed${why}.`;
  return new McpClientError('denied', message, { connection });
}

/** A server's URI templates. Unlike `resourceTemplates$` it fails if they cannot be fetched, since an empty list would forbid nothing. */
function fetchTemplates(
  { connection, info }: Server,
  options?: RequestOptions,
): Observable<string[]> {
  const page = (params: object) => connection.request('resources/templates/list', params, options);
  const cursors = new Set<unknown>([undefined, null, '']);
  return page({}).pipe(
    expand(({ nextCursor }) => {
      if (cursors.has(nextCursor)) return EMPTY;
      if (cursors.add(nextCursor).size <= MAX_TEMPLATE_PAGES) return page({ cursor: nextCursor });
      const message = `Connection "${info.name}" has more than ${MAX_TEMPLATE_PAGES} pages of templates.`;
      throw new McpClientError('too-large', message, { connection: info.name });
    }),
    map(({ resourceTemplates }): unknown[] =>
      Array.isArray(resourceTemplates) ? resourceTemplates : [],
    ),
    map((items) => items.filter(isRecord).map(({ uriTemplate }) => String(uriTemplate))),
    reduce((all, items) => all.concat(items), [] as string[]),
    catchError((error: unknown) =>
      Fault.traitsOf(error).rpcCode === RPC.methodNotFound ? of([]) : throwError(() => error),
    ),
  );
}

/** The refused template that a URI comes from, if any. Of several that fit, those with the most fixed text count. */
function refusedTemplate(templates: readonly string[], uri: string, isAllowed: UriFilter) {
  const fixedLength = (template: string) => literalsOf(template).join('').length;
  const fitting = templates.filter((template) => fitsTemplate(template, uri));
  const most = fitting.reduce((length, template) => Math.max(length, fixedLength(template)), 0);
  return fitting.find((template) => fixedLength(template) === most && !isAllowed(template));
}

/** What the user's `allow` means for each way of reaching something. Without one, it asks nothing of any server. */
export class Access {
  constructor(private readonly allow: ContentFilter | undefined) {}

  allowsPrompt(info: ConnectionInfo, name: string): boolean {
    return !this.allow || this.allow(info, { name });
  }

  /** The filter for a server's URIs. A skill's file is refused with its skill. */
  uris(info: ConnectionInfo, skills: readonly Skill[]): UriFilter {
    const { allow } = this;
    if (!allow) return () => true;
    return (uri) => {
      const around = skillsAround(skills, uri);
      if (around.length === 0) return allow(info, { uri });
      return around.every(
        ({ uri: manifest, frontmatter: { name } }) =>
          allow(info, { uri: manifest, name }) && allow(info, { uri, name }),
      );
    };
  }

  /** The same filter, following the server's list of skills. */
  liveUris({ connection, info }: Server): Observable<UriFilter> {
    const skills$ = this.allow && hasSkills(info) ? connection.skills$ : of([]);
    return skills$.pipe(map((skills) => this.uris(info, skills)));
  }

  /**
   * Emits if a URI may be read, and else fails with `denied`. A URI that the server does not list must
   * also be allowed in its plain form, and must not come from a template that is refused.
   *
   * @param skills - The skills that it belongs to.
   */
  checkRead(
    server: Server,
    uri: string,
    skills: readonly Skill[],
    options?: RequestOptions,
  ): Observable<unknown> {
    if (!this.allow) return of(undefined);
    const { connection, info } = server;
    const isAllowed = this.uris(info, skills);
    const plain = plainUri(uri);
    if (!isAllowed(uri)) return throwError(() => denied(info, uri));

    const unlessListed = (template: string | undefined) =>
      present(connection.resources$).pipe(
        map((resources) => {
          const files = skills.flatMap(({ resources }) =>
            resources === 'dynamic' ? [] : resources,
          );
          const listed = [...resources, ...files].map((each) => each.uri);
          if (listed.includes(uri)) return;
          const alike = listed.filter((each) => plainUri(each) === plain);
          if (!(alike.length > 0 ? alike : [plain]).every(isAllowed)) throw denied(info, uri);
          if (template !== undefined)
            throw denied(info, uri, `, since its template "${excerpt(template)}" is not`);
        }),
      );
    const templates$ = skills.length > 0 ? of([]) : fetchTemplates(server, options);
    return templates$.pipe(
      map((all) => refusedTemplate(all, uri, isAllowed) ?? refusedTemplate(all, plain, isAllowed)),
      // The list of resources may be long, and a URI without another spelling does not need it.
      concatMap((template) =>
        template === undefined && plain === uri && !uri.includes('%')
          ? of(undefined)
          : unlessListed(template),
      ),
    );
  }
}
