import { catchError, concatMap, defaultIfEmpty, EMPTY, from, map, of, take } from 'rxjs';
import { throwError, type Observable } from 'rxjs';
import { memoize } from '../data/memoize.js';
import { excerpt } from '../data/text.js';
import { McpClientError, type ConnectionInfo, type RequestOptions, type Skill } from '../index.js';
import { EXTENSIONS } from '../model/extensions.js';
import { Fault } from '../model/fault.js';
import { RPC } from '../model/rpcCodes.js';
import { skill as skillCodec } from '../session/messageCodecs.js';
import { present, type Server } from './servers.js';
import { decoded, plainUri } from './uris.js';

/** The file with a skill's instructions. */
export const MANIFEST = 'SKILL.md';
/** How many folders above a file are asked whether they are a skill that is not listed. */
const MAX_DEPTH = 16;

/** The plain URI of a skill's folder, with its final slash. */
export const folderOf = memoize(({ uri }: Skill) => plainUri(uri).slice(0, -MANIFEST.length));

/** Which rule of the extension a skill's entry breaks, if any. */
export const problemOf = memoize((skill: Skill): string | undefined => {
  const { uri, frontmatter, resources } = skill;
  if (!URL.canParse(uri) || !plainUri(uri).endsWith(`/${MANIFEST}`))
    return `its URI does not end in /${MANIFEST}`;
  if (!/^[a-z\d]+(?:-[a-z\d]+)*$/.test(frontmatter.name) || frontmatter.name.length > 64)
    return 'its name is not up to 64 lower-case letters, digits and single hyphens';
  if (!decoded(folderOf(skill)).endsWith(`/${frontmatter.name}/`))
    return "its name is not its folder's";
  if (resources === 'dynamic') return undefined;
  const files = new Set(resources.map((file) => plainUri(file.uri)));
  if (files.size < resources.length) return 'it lists a file twice';
  if (!files.has(plainUri(uri))) return `it does not list its ${MANIFEST}`;
  if ([...files].some((file) => !file.startsWith(folderOf(skill))))
    return 'it lists a file outside its folder';
  if (resources.some(({ digest }) => !/^sha256:[\da-f]{64}$/.test(digest)))
    return 'it has a malformed digest';
  return undefined;
});

/** Whether a server says that it has skills. */
export const hasSkills = ({ initializeResult }: ConnectionInfo) =>
  initializeResult.capabilities.extensions?.[EXTENSIONS.skills] !== undefined;

const byFolder = memoize(
  (skills: readonly Skill[]) => new Map(skills.map((each) => [folderOf(each), each])),
);

/** The folders above a URI, innermost first. */
function foldersAbove(uri: string): string[] {
  const plain = plainUri(uri);
  const ends = [...plain.matchAll(/[^/:]\//g)].map(({ index }) => index + 2);
  return ends.reverse().map((end) => plain.slice(0, end));
}

/** Those of the skills whose folder has this file, innermost first. */
export function skillsAround(skills: readonly Skill[], uri: string): Skill[] {
  if (skills.length === 0) return [];
  return foldersAbove(uri).flatMap((folder) => byFolder(skills).get(folder) ?? []);
}

/** A skill's present entry, listed or not. It is empty if the server has no such skill. */
export function fetchSkill(
  { connection, info }: Server,
  uri: string,
  options?: RequestOptions,
): Observable<Skill> {
  return connection.request('skills/get', { uri }, options).pipe(
    map(({ skill }) => {
      if (skillCodec.is(skill) && plainUri(skill.uri) === plainUri(uri)) return skill;
      const message = `Connection "${info.name}" sent a malformed entry for the skill "${excerpt(uri)}".`;
      throw new McpClientError('protocol', message, { connection: info.name });
    }),
    catchError((error: unknown) => {
      const { rpcCode } = Fault.traitsOf(error);
      return rpcCode === RPC.invalidParams || rpcCode === RPC.methodNotFound
        ? EMPTY
        : throwError(() => error);
    }),
  );
}

/**
 * The skills that a file belongs to, innermost first. A server need not list all its skills, and a
 * list that could not be fetched is empty, so it is asked about a file that may be in one of those.
 */
export function findSkills(
  server: Server,
  uri: string,
  options?: RequestOptions,
): Observable<readonly Skill[]> {
  if (!hasSkills(server.info)) return of([]);
  return present(server.connection.skills$).pipe(
    concatMap((listed) => {
      const around = skillsAround(listed, uri);
      const looksLikeOne = /^skill:|\/SKILL\.md$/.test(plainUri(uri));
      if (around.length > 0 || (listed.length > 0 && !looksLikeOne)) return of(around);
      return from(foldersAbove(uri).slice(0, MAX_DEPTH)).pipe(
        concatMap((folder) => fetchSkill(server, folder + MANIFEST, options)),
        take(1),
        map((skill) => [skill]),
        defaultIfEmpty([]),
      );
    }),
  );
}
