import { createRequire } from 'node:module';
import { filter, firstValueFrom, fromEvent, ignoreElements, merge, takeUntil, tap } from 'rxjs';
import { createAsyncClient } from '../index.js';
import { call } from './call.js';
import type { Command } from './command.js';
import { commandOf, parseCommandLine, type CommandLine } from './commandLine.js';
import { askAtPrompt } from './elicit.js';
import { EXIT, exitCodeAfter, exitCodeOf, UsageError } from './exit.js';
import { HELP } from './help.js';
import { clientOptions } from './servers.js';
import { status, watchStatus } from './status.js';
import { Terminal, type Io } from './terminal.js';
import { oneLine } from './text.js';
import { tools } from './tools.js';

async function prepare(line: CommandLine, io: Io): Promise<Command> {
  const { json = false, watch } = line.flags;
  switch (commandOf(line)) {
    case 'status':
      return watch ? watchStatus(json) : status(json);
    case 'tools':
      return tools(line.words[1], json);
    case 'call':
      return call(line, io);
  }
}

async function execute(line: CommandLine, io: Io, terminal: Terminal): Promise<number> {
  const command = await prepare(line, io);
  const options = await clientOptions(line, io);
  io.signal.throwIfAborted();
  if (options.enabled === false) terminal.note('warning: this config turns the MCP client off.');
  const client = createAsyncClient({ ...options, handlers: [askAtPrompt(terminal)] });
  const warnings$ = client.events$.pipe(
    filter((event) => event.type === 'warning'),
    tap(({ connection, message }) =>
      terminal.note(
        `warning: ${connection === '*' ? message : oneLine(`${connection}: ${message}`)}`,
      ),
    ),
    ignoreElements(),
  );
  try {
    // Unsubscribing is what cancels a call at the server.
    const interrupted$ = fromEvent(io.signal, 'abort');
    return await firstValueFrom(
      merge(warnings$, command(client, terminal)).pipe(takeUntil(interrupted$)),
    );
  } finally {
    await client.close();
  }
}

/** Runs the command line to its end, with every server closed, and gives the exit code. */
export async function run(argv: readonly string[], io: Io): Promise<number> {
  const terminal = new Terminal(io);
  try {
    const line = parseCommandLine(argv);
    if (line.flags.help || line.words[0] === 'help') terminal.print(HELP);
    else if (line.flags.version) terminal.print(version());
    else return await execute(line, io, terminal);
    return EXIT.ok;
  } catch (error) {
    if (io.signal.aborted) return exitCodeAfter(io.signal.reason as NodeJS.Signals);
    terminal.note(`rxmcp: ${error instanceof Error ? error.message : String(error)}`);
    if (error instanceof UsageError)
      terminal.note(argv.length > 0 ? 'See "rxmcp --help".' : `\n${HELP}`);
    return exitCodeOf(error);
  } finally {
    terminal.close();
  }
}

function version(): string {
  return (createRequire(import.meta.url)('../../package.json') as { version: string }).version;
}
