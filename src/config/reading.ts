import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { McpClientError } from '../index.js';
import { shortestSecret } from '../model/secrets.js';
import type { ConfigOptions } from './options.js';

/** The most text of any one file. Claude Code keeps its history beside its servers. */
export const MAX_MEBIBYTES = 16;
const MAX_LISTED = 50;
const SKIP_ADVICE =
  'To leave out a server that has a mistake, set skipInvalid (on the command line, --skip-invalid).';

/** Something that the author of a file must fix. Whoever catches it knows the place. */
export class Mistake extends Error {}

/** Refuses a size past a limit. */
export function limitSize(bytes: number, mebibytes: number): void {
  if (bytes > mebibytes * 2 ** 20) {
    throw new Mistake(`is larger than ${mebibytes} MiB. Move the servers to a file of their own.`);
  }
}

/** Puts the home folder in place of a leading `~`, as a shell does. */
export function withHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, homedir);
}

/** Resolves a path that a file names. */
export function pathFrom(folder: string, path: string): string {
  return resolve(folder, withHome(path));
}

const UNREADABLE: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist. Check the path.',
  ENOTDIR: 'does not exist. Check the path.',
  EACCES: 'may not be read. Check its permissions.',
};

/** A file as it was when it was read. */
export interface FileText {
  readonly text: string;
  readonly inode: number;
  readonly savedAt: number;
}

/** A server that a config means to use. */
export interface Listed {
  readonly name: string;
  /** Whether its entry has a mistake. */
  readonly isLeftOut: boolean;
}

/** One pass over a config: what it was given, the files that it needed, and what it found wrong. */
export class Reading {
  readonly env: NonNullable<ConfigOptions['env']>;
  /** Missing files are among them, since creating one changes the result. */
  readonly files = new Set<string>();
  /** The files that were read, by path. */
  readonly texts = new Map<string, FileText>();
  /** What placeholders have put in. Any of it may be a secret. */
  readonly filledIn = new Set<string>();
  /** The servers that were read, in config order. */
  readonly listed: Listed[] = [];
  #mistakes = new Set<string>();
  #hasInvalidServer = false;
  readonly #warnings = new Set<string>();

  constructor(readonly options: ConfigOptions) {
    this.env = options.env ?? process.env;
  }

  get warnings(): readonly string[] {
    return [...this.#warnings];
  }

  /** All mistakes as one error, if there are any. */
  get error(): McpClientError | undefined {
    const all = [...this.#mistakes];
    if (all.length === 0) return undefined;
    const listed = all.slice(0, MAX_LISTED).map((mistake) => `- ${mistake}`);
    if (all.length > MAX_LISTED) listed.push(`- and ${all.length - MAX_LISTED} more`);
    const lines =
      all.length > 1 ? [`The configuration has ${all.length} mistakes:`, ...listed] : all;
    const advice = this.#hasInvalidServer ? [SKIP_ADVICE] : [];
    return new McpClientError('config', [...lines, ...advice].join(all.length > 1 ? '\n' : ' '));
  }

  fail(place: string, message: string): undefined {
    this.#mistakes.add(`${place}: ${message}`);
  }

  warn(place: string, message: string): undefined {
    this.#warnings.add(`${place}: ${message}`);
  }

  /** Notes the value that a placeholder of this name puts in, and gives it back. */
  fill(name: string, value: string): string {
    if (value.trim().length >= shortestSecret(name)) this.filledIn.add(value.trim());
    return value;
  }

  /** Runs a step, and notes its mistake at `place` so that the other steps still run. */
  attempt<T>(place: string, step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (error instanceof Mistake) return this.fail(place, error.message);
      throw error;
    }
  }

  /** Reads one server, which has no result if it has a mistake. With `skipInvalid`, its mistakes are warnings. */
  server<T>(name: string, read: () => T): T | undefined {
    const others = this.#mistakes;
    const own = (this.#mistakes = new Set<string>());
    const result = read();
    this.#mistakes = others;
    for (const mistake of own) {
      if (this.options.skipInvalid) this.#warnings.add(`${mistake} "${name}" is left out.`);
      else others.add(mistake);
    }
    this.listed.push({ name, isLeftOut: own.size > 0 });
    this.#hasInvalidServer ||= own.size > 0 && !this.options.skipInvalid;
    return own.size > 0 ? undefined : result;
  }

  exists(path: string): boolean {
    this.files.add(resolve(path));
    return existsSync(path);
  }

  /** A file's text. A mistake's message continues a sentence that starts with the file. */
  read(path: string): string {
    this.files.add(resolve(path));
    try {
      const stats = statSync(path);
      if (!stats.isFile()) throw new Mistake('is not a regular file. Name the file itself.');
      limitSize(stats.size, MAX_MEBIBYTES);
      const text = legacyHookDecode(readFileSync(path));
      this.texts.set(resolve(path), { text, inode: stats.ino, savedAt: stats.mtimeMs });
      return text;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw code ? new Mistake(UNREADABLE[code] ?? `cannot be read (${code}).`) : error;
    }
  }

  /** The text of a file that another file names. A mistake says which file it is about. */
  readNamed(path: string): string {
    try {
      return this.read(path);
    } catch (error) {
      throw error instanceof Mistake ? new Mistake(`${path} ${error.message}`) : error;
    }
  }
}
