import { delimiter, resolve } from 'node:path';
import { filter, from, ignoreElements, map, merge, mergeMap, type Observable } from 'rxjs';
import { pairwise, startWith, tap } from 'rxjs';
import type { ClientStatus, Customizer, McpAsyncClient } from '../index.js';
import { GatewayServer } from '../server/gatewayServer.js';
import { FOR_HOSTS, offerAsItIs, type Offer } from '../server/offer.js';
import { failureOf } from './catalog.js';
import type { Plan } from './command.js';
import { milliseconds, type CommandLine } from './commandLine.js';
import { UsageError } from './exit.js';
import { HostDeadlines } from './gateway/hostDeadlines.js';
import { HostQuestions } from './gateway/hostQuestions.js';
import { onStdio } from './gateway/onStdio.js';
import { servedContent } from './gateway/servedContent.js';
import { markBigInt } from './gateway/wireJson.js';
import { following } from './servers.js';
import { withSignInAdvice } from './signInAdvice.js';
import type { Io } from './terminal.js';
import { oneLine } from './text.js';
import { userCatalogCache } from './userData.js';
import { version } from './version.js';

/** Tells a child which config files the processes above it serve. */
const SERVING = 'RXMCP_SERVING';

/** What the servers write to stderr, and each new reason for one being down. Hosts keep this as a log. */
function logLines(client: McpAsyncClient): Observable<string> {
  const written$ = client.events$.pipe(
    filter((event) => event.type === 'stderr'),
    map(({ connection, text }) => `${oneLine(connection)}: ${text}`),
  );
  const failures$ = client.status$.pipe(
    startWith<ClientStatus>({}),
    pairwise(),
    mergeMap(([before, now]) =>
      from(Object.entries(now)).pipe(
        filter(([name, { error }]) => !!error && error.message !== before[name]?.error?.message),
        map(([name, status]) => failureOf(name, status)),
      ),
    ),
  );
  return merge(written$, failures$);
}

/** Each host is given the level that it asks for, so the servers must send all levels. */
const wantAllLogs: Customizer = (_, spec) => ({ ...spec, logLevel: spec.logLevel ?? 'debug' });

function portOf(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) < 2 ** 16) return Number(text);
  throw new UsageError('--http must be a port, such as 8080. With 0, a free one is chosen.');
}

/** `rxmcp serve`. Stdin and stdout carry the protocol, so nothing is asked or printed there. */
export async function serve(line: CommandLine, io: Io): Promise<Plan> {
  const { config, search, idle = '0', http } = line.flags;
  const idleMs = idle === '0' ? undefined : milliseconds(idle, '--idle');
  const port = http === undefined ? undefined : portOf(http);
  const { onHttp } = http === undefined ? {} : await import('./gateway/onHttp.js');
  const toolSearch = search ? (await import('../search/index.js')).toolSearch : undefined;

  // A host's own file has the entry that starts this command, which would start itself without end.
  const above = io.env[SERVING] ?? '';
  const mark = config === undefined ? '' : encodeURIComponent(resolve(config));
  const isNested = mark !== '' && above.split(delimiter).includes(mark);
  const marks = [above, mark].filter(Boolean).join(delimiter);
  const markChildren: Customizer = (_, spec) =>
    spec.command ? { ...spec, env: { ...spec.env, [SERVING]: marks } } : spec;

  const deadlines = new HostDeadlines();
  const questions = new HostQuestions();
  if (onHttp) questions.expectAll();
  io.abandonOutput?.();

  return {
    options: (servers) => {
      const followed = isNested ? { connections: {}, warnings: [] } : following(line, io);
      const customizers = [markChildren, wantAllLogs, deadlines.customizer];
      return {
        ...HostDeadlines.options(servers),
        ...followed,
        connections: questions.addTo(followed.connections ?? servers.connections),
        initialized: false,
        idleMs,
        catalogCache: userCatalogCache(line, io),
        startupWaitMs: undefined,
        handlers: [],
        operators: [...(servers.operators ?? []), deadlines.operator, ...FOR_HOSTS],
        customizers: [...(servers.customizers ?? []), ...customizers],
      };
    },
    command: (client, terminal) => {
      if (isNested) terminal.note('This file is already being served, so this entry has no tools.');
      const log$ = logLines(client).pipe(
        tap((text) => terminal.log(text)),
        ignoreElements(),
      );
      const content = servedContent(client, deadlines);
      const offer = offerAsItIs(withSignInAdvice(toolSearch?.(client) ?? client), content);
      const options = { version: version(), logs$: client.logs$ };
      const gateway = {
        offer,
        newServer: (served: Offer) =>
          new GatewayServer(served, options, { followsListens: true, bigInt: markBigInt }),
        io,
        warn: (message: string) => terminal.log(`warning: ${message}`),
      };
      return merge(
        log$,
        deadlines.watch(client),
        onHttp?.(gateway, port ?? 0, terminal) ?? onStdio(gateway, questions),
      );
    },
  };
}
