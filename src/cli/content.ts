import type { ContentBlock, ReadResourceResult } from '@modelcontextprotocol/client';
import { catchError, combineLatest, concatMap, first, map, of, throwError } from 'rxjs';
import type { Observable } from 'rxjs';
import { contentUri, splitContentUri } from '../content/contentUri.js';
import { createContent, type ContentEntry, type McpContent } from '../content/index.js';
import { serversWith } from '../content/resources.js';
import { connectionNames } from '../content/servers.js';
import { resultText } from '../index.js';
import { McpClientError } from '../model/errors.js';
import { absentServers, mayBeAnothers } from './absent.js';
import { argumentsOf, contextOf } from './arguments.js';
import { failedServers } from './catalog.js';
import type { Command } from './command.js';
import type { CommandLine } from './commandLine.js';
import { EXIT, UsageError } from './exit.js';
import type { Io, Terminal } from './terminal.js';
import { table } from './text.js';

type Entry = ContentEntry<{ readonly name: string; readonly description?: string }>;

/** A list that lacks a failed server's entries is printed, but is no success. */
function listing<E extends Entry>(
  { flags }: CommandLine,
  what: string,
  entriesOf: (content: McpContent) => Observable<readonly E[]>,
  columns: Readonly<Record<string, (entry: E) => string | undefined>>,
): Command {
  const print = (entries: readonly E[], terminal: Terminal) => {
    const asData = ({ name, connection, definition }: E) => ({
      name,
      server: connection.name,
      definition,
    });
    const rows = entries.map((entry) => Object.values(columns).map((cell) => cell(entry) ?? ''));
    if (flags.json) terminal.json(entries.map(asData));
    else if (rows.length === 0) terminal.note(`There are no ${what}.`);
    else terminal.print(table([Object.keys(columns), ...rows], terminal.width('stdout')));
  };
  return (client, terminal) =>
    entriesOf(createContent(client)).pipe(
      first(),
      concatMap((entries) =>
        failedServers(client, terminal).pipe(
          map((failed) => (print(entries, terminal), failed.length ? EXIT.connection : EXIT.ok)),
        ),
      ),
    );
}

/** `rxmcp resources`: the resources, then the templates. */
export function resources(line: CommandLine): Command {
  const both = ({ resources$, resourceTemplates$ }: McpContent) =>
    combineLatest([resources$, resourceTemplates$]).pipe(map((lists) => lists.flat()));
  return listing(line, 'resources', both, {
    URI: ({ name }) => name,
    TYPE: ({ definition }) => definition.mimeType,
    DESCRIPTION: ({ definition }) => definition.description ?? definition.name,
  });
}

/** `rxmcp prompts`. */
export function prompts(line: CommandLine): Command {
  return listing(line, 'prompts', ({ prompts$ }) => prompts$, {
    NAME: ({ name }) => name,
    ARGUMENTS: ({ definition }) =>
      definition.arguments?.map(({ name, required }) => (required ? name : `[${name}]`)).join(' '),
    DESCRIPTION: ({ definition }) => definition.description ?? definition.title,
  });
}

/** One thing that a command asks for. */
interface Request<T> {
  readonly name: string;
  /** Whether the name says which server it is for. */
  readonly hasServer: (connections: readonly string[]) => boolean;
  /** Its names with a server in them, one for each server that has it. */
  readonly fullNames: (content: McpContent) => Observable<readonly string[]>;
  readonly send: (content: McpContent) => Observable<T>;
}

/** Asks for one thing. A name without a server must be only one server's, which is not known while another is absent. */
function asking<T>(request: Request<T>, print: (result: T, terminal: Terminal) => void): Command {
  return (client, terminal, listed) => {
    const content = createContent(client);
    const refuseIfInDoubt = (fullNames: readonly string[], failed: readonly string[]) => {
      const absent = absentServers(listed, failed);
      if (fullNames.length > 0 && absent.length > 0) {
        const advice = `Ask for ${fullNames.map((name) => `"${name}"`).join(' or ')}.`;
        throw mayBeAnothers(request.name, absent, advice);
      }
      if (fullNames.length === 0 && failed.length > 0) {
        const hint = `It may be on a server that failed: ${failed.join(', ')}.`;
        throw new McpClientError('connect', `No server has "${request.name}". ${hint}`);
      }
    };
    const checked$ = request.fullNames(content).pipe(
      first(),
      concatMap((names) =>
        failedServers(client, terminal).pipe(map((failed) => refuseIfInDoubt(names, failed))),
      ),
    );
    return connectionNames(client).pipe(
      first(),
      concatMap((connections) => (request.hasServer(connections) ? of(undefined) : checked$)),
      concatMap(() =>
        request
          .send(content)
          .pipe(
            catchError((error: unknown) =>
              failedServers(client, terminal).pipe(concatMap(() => throwError(() => error))),
            ),
          ),
      ),
      map((result) => (print(result, terminal), EXIT.ok)),
    );
  };
}

const textOf = (block: ContentBlock) => resultText({ content: [block] });

function printContents({ contents }: ReadResourceResult, terminal: Terminal): void {
  const [only, ...others] = contents;
  // So that `rxmcp read … > logo.png` saves the file.
  if (
    only &&
    'blob' in only &&
    others.length === 0 &&
    terminal.printBytes(Buffer.from(only.blob, 'base64'))
  )
    return;
  for (const resource of contents)
    terminal.print('text' in resource ? resource.text : textOf({ type: 'resource', resource }));
}

/** `rxmcp read URI`. */
export function read({ words: [, uri = ''], flags, urls, program }: CommandLine): Command {
  const context = contextOf(flags.context ?? []);
  // With one server, even a URI that it does not list needs no prefix.
  const isAlone = urls.length + program.length > 0;
  const name = isAlone && !uri.startsWith('server+') ? `server+${uri}` : uri;
  return asking(
    {
      name,
      hasServer: (connections) => splitContentUri(connections, name) !== undefined,
      fullNames: (content) =>
        serversWith(content, name).pipe(map((all) => all.map((each) => contentUri(each, name)))),
      send: (content) => content.readResource(name, { context }),
    },
    (result, terminal) => (flags.json ? terminal.json(result) : printContents(result, terminal)),
  );
}

/** `rxmcp prompt NAME [JSON]`. */
export async function prompt(
  { words: [, name = '', json], flags }: CommandLine,
  io: Io,
): Promise<Command> {
  const context = contextOf(flags.context ?? []);
  const entries = Object.entries(await argumentsOf(json, io)).map(
    ([key, value]): [string, string] => {
      if (typeof value !== 'object') return [key, String(value)];
      throw new UsageError(`A prompt's arguments are text, and "${key}" is not.`);
    },
  );
  return asking(
    {
      name,
      hasServer: (connections) => connections.some((each) => name.startsWith(`${each}_`)),
      fullNames: ({ prompts$ }) =>
        prompts$.pipe(
          map((all) =>
            all.filter(({ definition }) => definition.name === name).map((it) => it.name),
          ),
        ),
      send: (content) => content.getPrompt(name, Object.fromEntries(entries), { context }),
    },
    (result, terminal) => {
      const messages = result.messages.map(({ role, content }) => `${role}: ${textOf(content)}`);
      if (flags.json) terminal.json(result);
      else terminal.print(messages.join('\n\n'));
    },
  );
}
