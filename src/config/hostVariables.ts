import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import { isFields, isScalar, own, type Fields } from './data.js';
import { replacePlaceholders, resolveOnce, unset, type Expand } from './placeholders.js';
import { Mistake, pathFrom, type Reading } from './reading.js';

/** What a server map's placeholders can refer to, apart from an entry's own variables. */
export interface Host {
  readonly reading: Reading;
  readonly workspace: string;
  /** VS Code's `inputs`, as the file has them. */
  readonly inputs: unknown;
}

// Anything else, such as a shell's `${1%.*}`, is meant for the server.
const VARIABLE = /^(?:env:)?([\p{L}_][\p{L}\p{N}_]*(?:\(x86\))?|(?<=:)[\w.-]+)(?::-(.*))?$/su;
const EDITOR_ONLY = /^(command|config|workspaceFolder):/;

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
  if (isScalar(value)) return String(value);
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
  env: Fields = {},
  fromFile: Readonly<Record<string, string>> = {},
): (defining?: string) => Expand {
  const once = resolveOnce();
  // Claude Code sets these two for the files that it loads.
  const implied = { CLAUDE_PLUGIN_ROOT: host.workspace, CLAUDE_PROJECT_DIR: host.workspace };

  const variable = (name: string, defining?: string): string | undefined => {
    const value = name === defining ? undefined : own(env, name);
    if (isScalar(value)) return once(name, () => expander(name)(String(value)));
    return own(fromFile, name) ?? own(host.reading.env, name) ?? own(implied, name);
  };

  const valueOf = (body: string, defining?: string): string | undefined => {
    if (body.startsWith('input:')) return input(host, body.slice('input:'.length));
    if (body.startsWith('file:')) {
      const path = expander(defining)(body.slice('file:'.length));
      return host.reading.readNamed(pathFrom(host.workspace, path)).trim();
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
    return expander(defining)(fallback);
  };

  const expander =
    (defining?: string): Expand =>
    (text) =>
      replacePlaceholders(text, (body) => valueOf(body, defining));
  return expander;
}
