import { filter, firstValueFrom, fromEvent, ignoreElements, merge, takeUntil, tap } from 'rxjs';
import { createAsyncClient } from '../index.js';
import { call } from './call.js';
import type { Plan } from './command.js';
import { commandNamed, commandOf, parseCommandLine, type CommandLine } from './commandLine.js';
import { askAtPrompt } from './elicit.js';
import { EXIT, exitCodeAfter, exitCodeOf, UsageError } from './exit.js';
import { help } from './help.js';
import { following, serversOf } from './servers.js';
import { status, watchStatus } from './status.js';
import { Terminal, type Io } from './terminal.js';
import { oneLine } from './text.js';
import { searchTools, tools } from './tools.js';
import { traceTo } from './trace.js';
import { version } from './version.js';

/** Checks a command's input before any server is started. The larger commands load here. */
async function prepare(line: CommandLine, io: Io): Promise<Plan> {
  const { json = false, watch, search } = line.flags;
  const [, operand] = line.words;
  const command = commandOf(line);
  switch (command) {
    case 'status':
      if (!watch) return { command: status(json) };
      return {
        command: watchStatus(json),
        options: () => ({ ...following(line, io), startupWaitMs: 1 }),
      };
    case 'tools':
      if (typeof search !== 'string') return { command: tools(operand, json) };
      return { command: await searchTools([search, ...line.words.slice(1)].join(' '), json) };
    case 'call':
      return { command: await call(line, io) };
    case 'resources':
    case 'read':
    case 'prompts':
    case 'prompt':
      return { command: await (await import('./content.js'))[command](line, io) };
    case 'login':
      return (await import('./login.js')).login(line, io);
    case 'logout':
      return (await import('./login.js')).logout(line, io);
    case 'types':
      return { command: await (await import('./types.js')).types(line) };
    case 'serve':
      return (await import('./serve.js')).serve(line, io);
  }
}

async function execute(line: CommandLine, io: Io, terminal: Terminal): Promise<number> {
  const { command, options } = await prepare(line, io);
  const { servers, listed } = await serversOf(line, io);
  io.signal.throwIfAborted();
  if (servers.enabled === false) terminal.note('warning: this config turns the MCP client off.');
  const handlers = [askAtPrompt(terminal)];
  const trace = line.flags.trace ? traceTo(terminal) : undefined;
  const client = createAsyncClient({ ...servers, handlers, trace, ...options?.(servers) });
  const warnings$ = client.events$.pipe(
    filter((event) => event.type === 'warning'),
    tap(({ connection, message }) =>
      terminal.log(
        `warning: ${connection === '*' ? message : oneLine(`${connection}: ${message}`)}`,
      ),
    ),
    ignoreElements(),
  );
  try {
    // Unsubscribing is what cancels a call at the server.
    const interrupted$ = fromEvent(io.signal, 'abort');
    return await firstValueFrom(
      merge(warnings$, command(client, terminal, listed)).pipe(takeUntil(interrupted$)),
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
    const [first, second] = line.words;
    if (first === 'help') terminal.print(help(commandNamed(second)));
    else if (line.flags.help) terminal.print(help(commandNamed(first)));
    else if (line.flags.version) terminal.print(version());
    else return await execute(line, io, terminal);
    return EXIT.ok;
  } catch (error) {
    if (io.signal.aborted) return exitCodeAfter(io.signal.reason as NodeJS.Signals);
    terminal.note(`rxmcp: ${error instanceof Error ? error.message : String(error)}`);
    if (error instanceof UsageError)
      terminal.note(argv.length > 0 ? 'See "rxmcp --help".' : `\n${help()}`);
    return exitCodeOf(error);
  } finally {
    terminal.close();
  }
}
