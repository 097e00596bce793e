import { CommanderError, type Command } from 'commander';
import { formatOfName } from '../config/source.js';
import { UsageError } from './exit.js';
import { COMMANDS, operandsOf, OPTIONS, parserOf, takes } from './syntax.js';
import type { CommandName, Flags, ServersBy } from './syntax.js';
import { MAX_TIMER_MS } from '../rx/time.js';

/** A command line, split into its parts. */
export interface CommandLine {
  /** `config` is also set by a config file that was given as a plain argument. */
  readonly flags: Flags;
  /** The command and its operands. */
  readonly words: readonly string[];
  readonly urls: readonly string[];
  /** What follows `--`. */
  readonly program: readonly string[];
}

const NAMES = Object.keys(COMMANDS) as readonly CommandName[];
const isUrl = (word: string) => /^(https?|wss?):\/\//i.test(word);
const isConfigName = (word: string) => !word.includes('://') && formatOfName(word) !== undefined;

/** The command that a word names, if any. */
export const commandNamed = (word?: string): CommandName | undefined =>
  NAMES.find((name) => name === word);

/** It knows the other commands' options too, so that `commandOf` can say where one belongs. */
function parserFor(command: CommandName): Command {
  return parserOf('rxmcp', [...OPTIONS.filter((option) => takes(command, option)), ...OPTIONS]);
}

function parse(args: readonly string[]): { operands: readonly string[]; flags: Flags } {
  try {
    // Options may stand before the command. Only that of `serve` changes how they are read.
    const first = parserFor('serve')
      .parseOptions([...args])
      .operands.find((word) => !isUrl(word));
    const parser = parserFor(first === 'serve' ? first : 'tools');
    const { operands, unknown } = parser.parseOptions([...args]);
    // Only the name is quoted, since a value may be a secret.
    const [name] = /^--[^=]*|^-./.exec(unknown[0] ?? '') ?? [];
    if (name) throw new UsageError(`Unknown option '${name}'.`);
    return { operands, flags: parser.opts() };
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new UsageError(`${error.message.replace(/^error: o/, 'O')}.`);
  }
}

/** Which word is the config file: the last with such a file's extension, or the only one that the command has no use for. */
function configIndex(words: readonly string[]): number {
  const command = commandNamed(words[0]);
  if (command && words.length === 2 && Object.keys(operandsOf(command)).length === 0) return 1;
  return words.findLastIndex(isConfigName);
}

/** Splits a command line. A URL or a config file may stand anywhere before `--`. */
export function parseCommandLine(argv: readonly string[]): CommandLine {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const { operands, flags } = parse(argv.slice(0, end));
  // A resource's URI may look like a server's. If `read` has no other, the first URL is that.
  const plain = operands.filter((word) => !isUrl(word) && !isConfigName(word));
  const resourceAt = plain.join() === 'read' ? operands.findIndex(isUrl) : -1;
  const isServer = (word: string, index: number) => isUrl(word) && index !== resourceAt;
  const line = {
    flags,
    words: operands.filter((word, index) => !isServer(word, index)),
    urls: operands.filter(isServer),
    program: argv.slice(end + 1),
  };
  const at = waysOf(line).length > 0 ? -1 : configIndex(line.words);
  if (at === -1) return line;
  const words = line.words.filter((_, index) => index !== at);
  return { ...line, words, flags: { ...flags, config: line.words[at] } };
}

/** Each way in which a line names its servers. */
function waysOf({ flags, urls, program }: CommandLine): ServersBy[] {
  return [
    ...(flags.config === undefined ? [] : (['a config file'] as const)),
    ...urls.map(() => 'a URL' as const),
    ...(program.length > 0 ? (['-- COMMAND'] as const) : []),
  ];
}

function checkOptions(command: CommandName, flags: Flags, way: ServersBy): void {
  for (const { option, serversBy = way } of OPTIONS) {
    const value = flags[option.attributeName() as keyof Flags];
    if (value === undefined || (option.negate && value)) continue;
    const namesakes = OPTIONS.filter((each) => each.option.long === option.long);
    if (!namesakes.some((each) => takes(command, each))) {
      const commands = namesakes.flatMap((each) => each.commands ?? []).map((it) => `"${it}"`);
      throw new UsageError(`${option.long} works only with ${commands.join(' or ')}.`);
    }
    const needs = serversBy === 'a config file' ? '--config, or a config file' : serversBy;
    if (serversBy !== way) throw new UsageError(`${option.long} works only with ${needs}.`);
  }
}

/** The command to run, once the line is known to make sense. */
export function commandOf(line: CommandLine): CommandName {
  const { flags, words } = line;
  const [name, ...operands] = words;
  const command = commandNamed(name);
  if (!command) {
    // Anything but a plain word may be a misplaced secret.
    const unknown = name && /^[a-z]+$/.test(name) ? `There is no command "${name}". ` : '';
    throw new UsageError(`${unknown}Start with a command: ${NAMES.join(', ')}.`);
  }
  const [way, ...otherWays] = waysOf(line);
  if (!way || otherWays.length > 0) {
    throw new UsageError(
      'Name the servers in one way: a config file, a URL that starts with http://, or -- COMMAND.',
    );
  }
  const expected = Object.entries(operandsOf(command));
  const isSearch = command === 'tools' && flags.search !== undefined;
  if (operands.length > expected.length && !isSearch) {
    const fix = command === 'call' ? ' Put the JSON in single quotes.' : '';
    throw new UsageError(`Too many arguments for "${command}".${fix}`);
  }
  const [missing, meaning = ''] = expected[operands.length] ?? [];
  if (missing && !missing.startsWith('[')) throw new UsageError(`Name t${meaning.slice(1)}.`);
  if (command === 'types' && flags.check && operands.length === 0) {
    throw new UsageError('Name the file to check, as in "rxmcp types tools.ts --check".');
  }
  checkOptions(command, flags, way);
  return command;
}

/** An option's number of seconds, in milliseconds. */
export function milliseconds(seconds: string, option: string): number {
  const ms = Math.ceil(Number(seconds.replace(/s$/, '')) * 1000);
  if (ms > 0 && ms <= MAX_TIMER_MS) return ms;
  throw new UsageError(`${option} must be a number of seconds above 0, such as 60.`);
}

/** Splits an option's value at its first separator. The error shows none of it: it may be a secret. */
export function pair(text: string, separator: string, form: string): [string, string] {
  const at = text.indexOf(separator);
  if (at < 1) throw new UsageError(`Write it as ${form}.`);
  return [text.slice(0, at), text.slice(at + separator.length)];
}
