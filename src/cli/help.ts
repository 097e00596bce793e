import type { Command } from 'commander';
import { COMMANDS, operandsOf, OPTIONS, parserOf, takes, type CommandName } from './syntax.js';

const SERVERS = `SERVERS is one of:
  FILE                  A config file of an MCP host or of Spring AI
  URL                   An http, https, ws or wss URL
  -- COMMAND [ARGS...]  A program that speaks MCP on stdio`;

const EXIT_CODES = `Exit codes: 0 success, 1 the tool or the check failed, 2 bad usage or config,
3 a connection failed, 130 interrupted.`;

const examples = (lines: readonly string[]) =>
  ['Examples:', ...lines.map((line) => `  rxmcp ${line}`)].join('\n');

const usageOf = (name: CommandName) => Object.keys(operandsOf(name));

function page(command: Command, ...sections: readonly string[]): string {
  const text = command.configureHelp({ helpWidth: 100 }).helpInformation().trimEnd();
  return [text, SERVERS, ...sections].join('\n\n');
}

function overview(): string {
  const general = OPTIONS.filter(({ commands, serversBy }) => !commands && !serversBy);
  const program = parserOf('rxmcp', general).usage('COMMAND [OPTIONS] SERVERS').helpCommand(false);
  for (const name of Object.keys(COMMANDS) as CommandName[]) {
    program.command([name, ...usageOf(name)].join(' ')).description(COMMANDS[name].summary);
  }
  return page(
    program,
    examples(
      [COMMANDS.status, COMMANDS.tools, COMMANDS.call].flatMap((it) => it.examples[0] ?? []),
    ),
    'See "rxmcp COMMAND --help" for the options of a command.',
    EXIT_CODES,
  );
}

/** What `--help` prints for a command, or without one. */
export function help(name?: CommandName): string {
  if (!name) return overview();
  const options = OPTIONS.filter((option) => takes(name, option));
  const command = parserOf(`rxmcp ${name}`, options)
    .usage([...usageOf(name), '[OPTIONS] SERVERS'].join(' '))
    .description(`${COMMANDS[name].summary}.`);
  for (const [operand, meaning] of Object.entries(operandsOf(name)))
    command.argument(operand, meaning);
  return page(command, examples(COMMANDS[name].examples));
}
