import { readFileSync } from 'node:fs';
import { pair } from './commandLine.js';
import { UsageError } from './exit.js';
import type { Flags } from './syntax.js';
import type { Io } from './terminal.js';

// Any user of a machine can read a command line, so these options also take files and variables.

type Entry = readonly [name: string, value: string];

function linesOf(file: string, option: string): string[] {
  let bytes;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new UsageError(`${option}: ${file} cannot be read (${code}).`);
  }
  // Windows PowerShell saves text as UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
  const lines = text.split(/\r\n?|\n/).filter((line) => !/^\s*(#|$)/.test(line));
  if (lines.length === 0) throw new UsageError(`${option}: ${file} is empty.`);
  return lines;
}

/** An option's `NAME=VALUE` entries, where `@FILE` stands for that file's lines. */
function written(texts: readonly string[], option: string, separator: string, form: string) {
  return texts.flatMap((text): Entry[] => {
    if (!text.startsWith('@')) return [pair(text, separator, `${option} ${form}`)];
    return linesOf(text.slice(1), option)
      .map((line) => pair(line, separator, `${form} on each line of ${text.slice(1)}`))
      .map(([name, value]) => [name.trim(), value.trim()]);
  });
}

function fromVariables(texts: readonly string[], option: string, { env }: Io): Entry[] {
  return texts.map((text) => {
    const [name, variable] = pair(text, '=', `${option} NAME=VARIABLE`);
    const value = env[variable];
    if (typeof value === 'string' && value !== '') return [name, value];
    // The variable is not quoted, since the secret itself may have been written there.
    throw new UsageError(`${option} names a variable for "${name}" that is not set.`);
  });
}

/** The headers of `--header` and `--header-env`. */
export function headersOf({ header = [], headerEnv = [] }: Flags, io: Io): Entry[] {
  return [
    ...written(header, '--header', ':', "'Name: value'"),
    ...fromVariables(headerEnv, '--header-env', io),
  ].map(([name, value]) => [name.trim(), value.trim()]);
}

/** The values of `--input` and `--input-env`. */
export function inputsOf({ input = [], inputEnv = [] }: Flags, io: Io): Entry[] {
  return [
    ...written(input, '--input', '=', 'ID=VALUE'),
    ...fromVariables(inputEnv, '--input-env', io),
  ];
}
