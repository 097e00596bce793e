import { addAbortSignal } from 'node:stream';
import { text as readAll } from 'node:stream/consumers';
import { parseExact } from '../data/json.js';
import type { ToolContext } from '../index.js';
import { pair } from './commandLine.js';
import { UsageError } from './exit.js';
import type { Io } from './terminal.js';

function parseJson(text: string, advice: string): unknown {
  try {
    return parseExact(text);
  } catch (error) {
    // The parser's message quotes the text, which may hold a secret.
    const position = / at position \d+/.exec((error as Error).message)?.[0] ?? '';
    throw new UsageError(`The JSON is not valid${position}. ${advice}`);
  }
}

/** The object of arguments on a command line. For `-`, it is read from stdin. */
export async function argumentsOf(json: string | undefined, io: Io): Promise<object> {
  const text = json === '-' ? await readAll(addAbortSignal(io.signal, io.stdin)) : (json ?? '');
  const advice = `Give the arguments as one object, as in '{"city":"Paris"}'.`;
  const value = parseJson(text.trim() || '{}', advice);
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new UsageError(advice);
}

/** The context that `--context` gives. */
export function contextOf(entries: readonly string[]): ToolContext {
  const pairs = entries.map((entry): [string, unknown] => {
    const [key, value] = pair(entry, '=', '--context KEY=VALUE');
    if (!key.endsWith(':')) return [key, value];
    return [key.slice(0, -1), parseJson(value, 'For text, write --context KEY=VALUE.')];
  });
  return Object.fromEntries(pairs);
}
