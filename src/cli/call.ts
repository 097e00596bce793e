import { filter, finalize, first, ignoreElements, map, merge, switchMap, tap } from 'rxjs';
import { resultText, type CallProgress, type LogEvent } from '../index.js';
import { serverName } from '../catalog/names/spelling.js';
import { absentServers, mayBeAnothers } from './absent.js';
import { argumentsOf, contextOf } from './arguments.js';
import { findTool, firstCatalog } from './catalog.js';
import type { Command } from './command.js';
import type { CommandLine } from './commandLine.js';
import { EXIT } from './exit.js';
import { withSignInAdvice } from './signInAdvice.js';
import type { Io } from './terminal.js';
import { fit, oneLine } from './text.js';

const BAR_WIDTH = 24;

function progressLine({ progress, total, message = '' }: CallProgress): string {
  if (total === undefined || total <= 0) return oneLine(`[${progress}] ${message}`);
  const share = Math.min(Math.max(progress / total, 0), 1);
  const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
  return oneLine(`${bar} ${Math.round(share * 100)}% ${message}`);
}

function logLine({ connection, level, data }: LogEvent): string {
  return oneLine(
    `${connection} ${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`,
  );
}

/** `rxmcp call NAME [JSON]`. It checks its input before any server is started. */
export async function call({ words, flags }: CommandLine, io: Io): Promise<Command> {
  const [, name = '', json] = words;
  const context = contextOf(flags.context ?? []);
  const args = await argumentsOf(json, io);

  return (client, terminal, listed) => {
    const result$ = firstCatalog(client, terminal).pipe(
      switchMap((catalog) => {
        const tool = findTool(catalog, name);
        const server = tool.connection.name;
        const absent = absentServers(listed, catalog.failed, server);
        // A plain name is the earliest server's that has it.
        if (absent.length > 0 && !(flags.prefix && tool.name === name)) {
          const safe = flags.prefix ? tool.name : serverName(server, tool.definition.name);
          throw mayBeAnothers(
            name,
            absent,
            `For the tool of "${server}", call "${safe}" with --prefix.`,
          );
        }
        return withSignInAdvice(client).streamTool(tool.name, args, { context });
      }),
      tap((event) => {
        const columns = terminal.width('stderr');
        if (event.type !== 'progress' || !columns) return;
        terminal.show('stderr', fit(progressLine(event), columns));
      }),
      filter((event) => event.type === 'result'),
    );
    const logs$ = client.logs$.pipe(
      tap((event) => terminal.log(logLine(event))),
      ignoreElements(),
    );
    return merge(logs$, result$).pipe(
      first(),
      map(({ result }) => {
        terminal.hide();
        if (flags.json) terminal.json(result);
        else if (result.isError) terminal.note(`${name} failed: ${resultText(result)}`);
        else terminal.print(resultText(result));
        return result.isError ? EXIT.tool : EXIT.ok;
      }),
      finalize(() => terminal.hide()),
    );
  };
}
