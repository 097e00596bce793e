import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import { isFields, isScalar, own, type Fields } from './data.js';
import type { Dialect, HostFile } from './hosts/dialect.js';
import { replaceMatches, replacePlaceholders, resolveOnce } from './placeholders.js';
import { unset, type Expand } from './placeholders.js';
import { Mistake, pathFrom, type Reading } from './reading.js';
import type { Syntax } from './unfilled.js';

/** What a server map's placeholders can refer to, apart from an entry's own variables. */
export interface Host {
  readonly reading: Reading;
  readonly file: HostFile;
  readonly dialect: Dialect;
  /** Absent if the file belongs to no project. */
  readonly project: string | undefined;
  readonly workspace: string;
  /** VS Code's `inputs`, as the file has them. */
  readonly inputs: unknown;
}

// Anything else, such as a shell's `${1%.*}`, is meant for the server.
const VARIABLE = /^(?:env:)?([\p{L}_][\p{L}\p{N}_]*(?:\(x86\))?|(?<=:)[\w.-]+)(?::-(.*))?$/su;
const EDITOR_ONLY = /^(command|config|workspaceFolder):/;
const BARE_VARIABLE = /\$([A-Za-z_]\w*)/g;
// Elsewhere in a value, a `$` may well be part of a script or a password.
const ENDS_IN_BARE_VARIABLE = /^(?:[\w-]+[ =])?\$[A-Z_][A-Z\d_]*$/;
const OPENCODE_VARIABLE = /\{(env|file):([^{}]+)\}/g;

const ADVICE = {
  braces: 'For a variable, write ${NAME}.',
  dollar: 'For a variable, write ${NAME}, and set it.',
  opencode: 'For a variable, write {env:NAME}.',
  none: "This host's files have no placeholders, so write the value itself.",
};

function editorVariable({ workspace }: Host, name: string): string | undefined {
  const variables = {
    userHome: homedir,
    workspaceFolder: () => workspace,
    workspaceRoot: () => workspace,
    workspaceFolderBasename: () => basename(workspace),
    pathSeparator: () => sep,
    '/': () => sep,
  };
  return own(variables, name)?.();
}

function input({ reading, inputs }: Host, id: string): string {
  const declared = (Array.isArray(inputs) ? inputs : []).filter(isFields);
  const value = own(reading.options.inputs, id) ?? declared.find((it) => it.id === id)?.default;
  if (isScalar(value)) return reading.fill(id, String(value));
  throw new Mistake(
    `the input "${id}" has no value. Pass it in the inputs option, or with --input ${id}=VALUE.`,
  );
}

/**
 * The placeholder rules of one entry, whose `env` and `envFile` are looked in first. The result
 * takes the name of the variable being defined, if any: `PATH: "${PATH}:…"` means the outer `PATH`.
 */
export function hostExpander(
  host: Host,
  warn: (message: string) => void = () => {},
  env: Fields = {},
  fromFile: Readonly<Record<string, string>> = {},
): (defining?: string) => Expand {
  const { reading } = host;
  const once = resolveOnce();
  const syntax = host.dialect.placeholders;
  // Claude Code and Gemini CLI set these for the files that they load.
  const implied = {
    CLAUDE_PLUGIN_ROOT: host.workspace,
    CLAUDE_PROJECT_DIR: host.workspace,
    extensionPath: host.file.folder,
    workspacePath: host.project ?? process.cwd(),
  };

  const variable = (name: string, defining?: string): string | undefined => {
    const value = name === defining ? undefined : own(env, name);
    const found = isScalar(value)
      ? once(name, () => expander(name)(String(value)))
      : (own(fromFile, name) ?? own(reading.env, name));
    return found === undefined ? own(implied, name) : reading.fill(name, found);
  };

  const fileText = (folder: string, path: string) =>
    reading.fill(basename(path), reading.readNamed(pathFrom(folder, path)).trim());

  const valueOf = (body: string, defining?: string): string | undefined => {
    if (body.startsWith('input:')) return input(host, body.slice('input:'.length));
    if (body.startsWith('file:')) {
      return fileText(host.workspace, expander(defining)(body.slice('file:'.length)));
    }
    const builtIn = editorVariable(host, body);
    if (builtIn !== undefined) return builtIn;
    const [, name, fallback] = VARIABLE.exec(body) ?? [];
    if (name === undefined) {
      const kind = EDITOR_ONLY.exec(body)?.[1];
      if (!kind) return undefined;
      throw new Mistake(`only an editor can fill in \${${kind}:…}. Use \${env:NAME} instead.`);
    }
    const value = variable(name, defining);
    if (value !== undefined) return value;
    if (fallback === undefined) throw unset(name, ':-');
    return reading.fill(name, expander(defining)(fallback));
  };

  const bare = (whole: string, name: string, defining?: string): string => {
    const value = variable(name, defining);
    if (value !== undefined) return value;
    if (ENDS_IN_BARE_VARIABLE.test(whole)) throw unset(name, ':-');
    warn('has a $NAME whose variable is not set, so it stays as text.');
    return `$${name}`;
  };

  const opencodeValue = (kind: string, name: string): string => {
    if (kind === 'file') return fileText(host.file.folder, name);
    const value = own(reading.env, name);
    if (value === undefined) throw unset(name);
    return reading.fill(name, value);
  };

  const expander =
    (defining?: string): Expand =>
    (text) => {
      const inBraces = (body: string) => valueOf(body, defining);
      if (syntax === 'dollar') {
        const outside = (part: string) =>
          replaceMatches(part, BARE_VARIABLE, (name) => bare(text, name, defining));
        return replacePlaceholders(text, inBraces, { outside });
      }
      if (syntax === 'opencode') return replaceMatches(text, OPENCODE_VARIABLE, opencodeValue);
      return syntax === 'none' ? text : replacePlaceholders(text, inBraces);
    };
  return expander;
}

/** How the host's files write a placeholder, in an entry with these variables of its own. */
export function hostSyntax(host: Host, variables: Fields): Syntax {
  const syntax = host.dialect.placeholders;
  const isFilled = (body: string) =>
    /^(input|file):/.test(body) ||
    VARIABLE.test(body) ||
    EDITOR_ONLY.test(body) ||
    editorVariable(host, body) !== undefined;
  const literal: Expand = (text) => {
    if (syntax === 'none') return text;
    if (syntax === 'opencode') return text.replace(OPENCODE_VARIABLE, '_');
    const rest = replacePlaceholders(text, (body) => (isFilled(body) ? '_' : undefined));
    if (syntax === 'braces') return rest;
    // The expander has its own mistake for such a value.
    if (ENDS_IN_BARE_VARIABLE.test(text)) return '';
    return rest.replace(BARE_VARIABLE, (whole, name: string) =>
      (own(variables, name) ?? own(host.reading.env, name)) === undefined ? whole : '_',
    );
  };
  return { literal, advice: ADVICE[syntax] };
}
