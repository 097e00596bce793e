import type { ReadResourceResult } from '@modelcontextprotocol/client';
import { concatMap, defer, map, type Observable } from 'rxjs';
import { memoize } from '../data/memoize.js';
import { excerpt } from '../data/text.js';
import { McpClientError, type ConnectionInfo, type McpAsyncClient } from '../index.js';
import type { RequestOptions, Skill } from '../index.js';
import { serverBehind } from '../model/serverBehind.js';
import type { Access, UriFilter } from './access.js';
import { checkName, entriesOf, findNamed, setApart } from './entries.js';
import { gather } from './gather.js';
import { readOnce } from './read.js';
import {
  connectionNames,
  present,
  reach,
  withinLimits,
  type Reach,
  type Server,
} from './servers.js';
import { folderOf, MANIFEST, problemOf } from './skillEntries.js';
import type { ContentEntry } from './types.js';
import { decoded, plainUri } from './uris.js';

/** One file of a skill, with what a model is told about the skill. */
export interface OpenedSkill {
  readonly entry: ContentEntry<Skill>;
  /** Its other files that are allowed. */
  readonly paths: readonly string[];
  readonly result: ReadResourceResult;
}

/** Reads a skill's `SKILL.md`, or the file at `path`. */
export type OpenSkill = (
  name: string,
  path?: string,
  options?: RequestOptions,
) => Observable<OpenedSkill>;

const ownName = ({ frontmatter }: Skill) => frontmatter.name;

/** The URI of the file at a path in a skill's folder, as the skill's entry spells it. */
function fileOf({ name, definition: skill }: ContentEntry<Skill>, path: string): string {
  const folder = folderOf(skill);
  const files = skill.resources === 'dynamic' ? [skill] : skill.resources;
  // A path may be a file's name, with a `#` in it, or a link from the instructions, with a fragment.
  const [asName, asLink] = [path.replace(/[#?]/g, encodeURIComponent), path].map((each) =>
    plainUri(folder + each),
  );
  const listed = [asName, asLink]
    .map((uri) => files.find((file) => plainUri(file.uri) === uri))
    .find(Boolean);
  if (listed) return listed.uri;
  if (skill.resources === 'dynamic' && asLink?.startsWith(folder)) return asLink;
  throw new McpClientError(
    'invalid-arguments',
    `The skill "${name}" has no file "${excerpt(path)}".`,
  );
}

function pathsOf(skill: Skill, isAllowed: UriFilter): string[] {
  if (skill.resources === 'dynamic') return [];
  return skill.resources
    .filter(({ uri }) => isAllowed(uri))
    .map(({ uri }) => decoded(plainUri(uri).slice(folderOf(skill).length)))
    .filter((path) => path !== MANIFEST);
}

/** All servers' skills. */
export function skillsOf(client: McpAsyncClient, access: Access) {
  const isSoundAt = memoize((info: ConnectionInfo) =>
    memoize((skill: Skill) => {
      const problem = problemOf(skill);
      if (problem)
        serverBehind(info)?.warn(`Skipped the skill "${excerpt(skill.uri)}": ${problem}.`);
      return !problem;
    }),
  );
  const entriesAt = entriesOf({
    list: ({ skills$ }) => skills$,
    nameOf: (connection, skill) => `${connection}_${ownName(skill)}`,
    filter: (server: Server) =>
      access
        .liveUris(server)
        .pipe(
          map(
            (isAllowed) => (skill: Skill) => isSoundAt(server.info)(skill) && isAllowed(skill.uri),
          ),
        ),
  });
  const distinct = setApart(({ uri }: Skill) => uri);
  const skills$ = gather(client, entriesAt).pipe(distinct);

  /** The skills among which a name is. A name that only one connection can have given waits for no other. */
  const candidates = (wanted: string, reachOne: Reach) =>
    present(connectionNames(client)).pipe(
      map((connections) => connections.filter((each) => wanted.startsWith(`${each}_`))),
      concatMap(([only, other]) =>
        only === undefined || other !== undefined
          ? present(skills$)
          : // A server that is down has an empty list, which would hide the cause.
            reachOne(only).pipe(
              concatMap(({ connection }) => present(entriesAt(connection))),
              distinct,
            ),
      ),
    );

  const open = (
    entry: ContentEntry<Skill>,
    server: Server,
    path: string,
    options?: RequestOptions,
  ) => {
    const uri = fileOf(entry, checkName("skill's file", path));
    const paths = pathsOf(entry.definition, access.uris(server.info, [entry.definition]));
    return readOnce(access, { server, uri }, options).pipe(
      map((result) => ({ entry, paths, result })),
    );
  };
  const openSkill: OpenSkill = (wanted, path = MANIFEST, options) => {
    const find = (reachOne: Reach) =>
      defer(() => candidates(checkName('skill', wanted), reachOne)).pipe(
        map((entries) => findNamed('skill', wanted, entries, ownName)),
      );
    return withinLimits(client, find, options, (entry) =>
      reach(client, entry.connection.name).pipe(
        concatMap((server) => open(entry, server, path, options)),
      ),
    );
  };

  return { skills$, openSkill };
}
