import type { Scope } from './codecs.js';
import { fieldsAt, isFields, type Fields, type KeyPath } from './data.js';
import type { Expand } from './placeholders.js';

/** How one kind of file writes a placeholder. */
export interface Syntax {
  /** A value without the placeholders that are filled in. */
  readonly literal: Expand;
  /** Tells the author how to name a variable. */
  readonly advice: string;
}

/** `${NAME}`, `$NAME` or `%NAME%`, with the name in one of the groups. */
const VARIABLE =
  /\$\{([A-Za-z_]\w*)\}|(?<![^\s=:/])\$([A-Z_][A-Z\d_]+)(?![^\s/\\&:;@])|%([A-Z_][A-Z\d_]{2,})%(?![\dA-Fa-f]{2})/g;

/** What only another program fills in, or the reader of a README. */
const FOREIGN = [
  /\$\{\{|\$\{[A-Za-z_][\w.-]{0,200}[.:-][^}]{0,200}\}/,
  /\{\{ *([A-Z_][A-Z\d_]+|\w+[.:][\w.]+) *\}\}|^\{\{ *\w+ *\}\}$/,
  /\{(env|file):[^{}]{1,200}\}|^\$\([^()]+\)$|^\{cipher\}/,
  /<(your[\w -]{0,60}|[\w -]{0,60}(key|token|secret|password))>(?!.{0,200}<\/)/i,
];

/** No URL or header has a use for these. */
const IN_REQUEST = /\$\{|\{\{|\$\([A-Za-z]/;

const INTERPRETER = /(^|[\\/])((ba|z|da|k|fi)?sh|node|bun|python[\d.]*)(\.exe)?$/i;
const SHELL = /(^|[\\/])(wsl|ssh|pwsh|powershell)(\.exe)?$/i;
const CMD = /(^|[\\/])cmd(\.exe)?$/i;
const INHERITED = /^(HOME|PATH|USER(NAME|PROFILE)?|(LOCAL)?APPDATA|TEMP)$/;
const CHECKED = [
  'command',
  'args',
  'env',
  'cwd',
  'url',
  'serverUrl',
  'httpUrl',
  'headers',
  'endpoint',
  'sseEndpoint',
];

function textsIn(value: unknown, path: KeyPath): (readonly [KeyPath, string])[] {
  if (typeof value === 'string') return [[path, value]];
  if (path.length > 1 || !(isFields(value) || Array.isArray(value))) return [];
  return Object.entries(value).flatMap(([key, child]) => textsIn(child, [...path, key]));
}

/** The index of the first argument that is a script, which has placeholders of its own. */
function scriptStart({ command, args }: Fields): number {
  const words = [command, args].flat().map(String);
  const shell = words.findIndex((word) => SHELL.test(word));
  if (shell >= 0) return shell;
  const interpreter = words.findIndex((word) => INTERPRETER.test(word));
  const operand = words.findIndex((word, at) => at > interpreter && !word.startsWith('-'));
  const isScript = interpreter >= 0 && /^(-\w{0,3}[cep]|--eval)$/.test(words[operand - 1] ?? '');
  return isScript ? operand - 1 : Infinity;
}

/** Makes a mistake of each placeholder that would reach the server as text. `variables` are a local server's own. */
export function refuseUnfilled(
  { reading, place, syntax: { literal, advice } }: Scope & { readonly syntax: Syntax },
  fields: Fields,
  variables: readonly string[] = Object.keys(fieldsAt(fields, 'env')),
  keys: readonly string[] = CHECKED,
): void {
  const script = scriptStart(fields);
  for (const [path, written] of keys.flatMap((key) => textsIn(fields[key], [key]))) {
    const [key = '', index] = path;
    if (key === 'args' && Number(index) >= script) continue;
    const text = reading.attempt(place(path), () => literal(written)) ?? '';
    const names = [...text.matchAll(VARIABLE)]
      .filter(
        ([form]) => !(key === 'args' && form.startsWith('%') && CMD.test(String(fields.command))),
      )
      .map((match) => match.slice(1).join(''));
    // A program such as mcp-remote fills in its arguments itself, from the variables that it gets.
    const isForProgram = (name: string) =>
      key === 'args' && (variables.includes(name) || INHERITED.test(name));
    const isLocal = ['command', 'args', 'env', 'cwd'].includes(key);
    const forms = isLocal ? FOREIGN : [...FOREIGN, IN_REQUEST];
    if (!names.every(isForProgram) || forms.some((form) => form.test(text))) {
      const problem =
        'has a placeholder that rxmcp cannot fill in, and that would be sent as text.';
      reading.fail(place(path), `${problem} ${advice}`);
    } else if (names.length > 0) {
      reading.warn(place(path), `has a variable that stays as text, for the program. ${advice}`);
    }
  }
}
