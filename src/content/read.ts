import type { ReadResourceResult } from '@modelcontextprotocol/client';
import { catchError, concatMap, defer, EMPTY, map, of, throwIfEmpty, type Observable } from 'rxjs';
import type { RequestOptions, Skill } from '../index.js';
import type { Access, UriFilter } from './access.js';
import { contentUri } from './contentUri.js';
import { present, type Server } from './servers.js';
import { fetchSkill, findSkills } from './skillEntries.js';

/** A resource at its server. */
export interface Target {
  readonly server: Server;
  /** In the server's own spelling. */
  readonly uri: string;
}

/** A skill's file, checked. The skill may have changed since it was listed, so a file that fails is held against its present entry. */
function verified(
  { server, uri }: Target,
  skill: Skill,
  result: ReadResourceResult,
  options?: RequestOptions,
) {
  // Its YAML parser is large, and most programs read no skill.
  const against = (entry: Skill) =>
    defer(() => import('./verify.js')).pipe(
      map(({ verify }) => verify(server.info.name, entry, uri, result)),
    );
  return against(skill).pipe(
    catchError((error: unknown) =>
      fetchSkill(server, skill.uri, options).pipe(
        catchError(() => EMPTY),
        throwIfEmpty(() => error),
        concatMap(against),
      ),
    ),
  );
}

/** A result with content's names. Parts with other URIs, such as a folder's files, stay only if they are allowed too. */
function forCaller(access: Access, { server, uri }: Target, result: ReadResourceResult) {
  const hasOthers = result.contents.some((part) => part.uri !== uri);
  return (hasOthers ? present(access.liveUris(server)) : of(() => true)).pipe(
    map((isAllowed: UriFilter) => ({
      ...result,
      contents: result.contents
        .filter((part) => isAllowed(part.uri))
        .map((part) => ({ ...part, uri: contentUri(server.info.name, part.uri) })),
    })),
  );
}

/**
 * The one way to a resource's contents. It subscribes to `results$` only if the resource is allowed,
 * checks a skill's file, and gives each part of the contents its name.
 */
function guardedRead(
  access: Access,
  target: Target,
  results$: Observable<ReadResourceResult>,
  options?: RequestOptions,
): Observable<ReadResourceResult> {
  const { server, uri } = target;
  const read = (skills: readonly Skill[]) => {
    const [skill] = skills;
    return access.checkRead(server, uri, skills, options).pipe(
      concatMap(() => results$),
      concatMap((result) => (skill ? verified(target, skill, result, options) : of(result))),
      concatMap((result) => forCaller(access, target, result)),
    );
  };
  return findSkills(server, uri, options).pipe(concatMap(read));
}

/** A resource's contents. */
export function readOnce(access: Access, target: Target, options?: RequestOptions) {
  return guardedRead(
    access,
    target,
    target.server.connection.readResource(target.uri, options),
    options,
  );
}

/** A resource's contents over time. */
export function watch(access: Access, target: Target) {
  return guardedRead(access, target, target.server.connection.watchResource(target.uri));
}
