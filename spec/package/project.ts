// Projects outside this repository that have installed the packed tarball, as a user's has.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { install as installProgram } from '../interop/conda.js';

export { INSTALL_MS } from '../interop/conda.js';

// With PROJECTS set to a folder, the projects stay there, and the next run installs only rxmcp.
const root = process.env.PROJECTS ?? mkdtempSync(join(tmpdir(), 'rxmcp-'));
if (!process.env.PROJECTS) process.on('exit', () => rmSync(root, { recursive: true, force: true }));

/** Does the work at the first call, and gives every caller its result. */
function lazy<T>(work: () => T) {
  let result: T;
  return () => (result ??= work());
}

/** The folder with the programs of Node 24. */
export const node24 = lazy(async () =>
  process.env.NODE24 ? dirname(process.env.NODE24) : installProgram('node24', 'nodejs=24'),
);

/** A folder, and a way to run programs in it: its own, and the Node in `nodeBin`. */
export function projectIn(folder: string, nodeBin = dirname(process.execPath)) {
  const path = (...parts: string[]) => join(folder, ...parts);
  const env = {
    // What `npm run` says about this repository must not reach the project.
    ...Object.fromEntries(
      Object.entries(process.env).filter(([key]) => !/^npm_(package|config_local)/.test(key)),
    ),
    PATH: [path('node_modules/.bin'), nodeBin, process.env.PATH].join(delimiter),
    NO_COLOR: '1',
    DO_NOT_TRACK: '1',
    DENO_NO_UPDATE_CHECK: '1',
    NG_CLI_ANALYTICS: 'false',
  };
  /** Gives both of a program's outputs. If it fails, the error holds them. */
  const exec = (command: string, args: string[], more = {}) =>
    promisify(execFile)(command, args, { cwd: folder, env: { ...env, ...more } }).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
  return {
    path,
    exec,
    /** Gives a program's output. */
    run: async (command: string, ...args: string[]) => (await exec(command, args)).stdout.trim(),
    write(file: string, content: string | object) {
      mkdirSync(dirname(path(file)), { recursive: true });
      writeFileSync(path(file), typeof content === 'string' ? content : JSON.stringify(content));
    },
    /** Copies a folder of `apps/` in. */
    copy: (app: string, to = app) =>
      cpSync(join(import.meta.dirname, 'apps', app), path(to), { recursive: true }),
    versionOf: (name: string): string =>
      JSON.parse(readFileSync(path('node_modules', name, 'package.json'), 'utf8')).version,
  };
}

export type Project = ReturnType<typeof projectIn>;

/** This repository. */
export const repository = projectIn(process.cwd());

/** The path of the tarball. */
export const tarball = lazy(async () => {
  mkdirSync(root, { recursive: true });
  const output = await repository.run('npm', 'pack', '--silent', '--pack-destination', root);
  return join(root, output.split('\n').at(-1));
});

/** An empty folder. */
export function newProject(name: string) {
  const folder = join(root, name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return projectIn(folder);
}

/** A project that has `packages`, and then installs rxmcp beside them with a plain `npm install`. */
export async function createProject(
  name: string,
  { packages = [], overrides = undefined, nodeBin = undefined, source = undefined } = {},
) {
  const project = projectIn(join(root, name), nodeBin);
  const receipt = `.installed-${createHash('sha1').update(packages.join()).digest('hex')}`;
  if (!existsSync(project.path(receipt))) {
    rmSync(project.path(), { recursive: true, force: true });
    project.write('package.json', { private: true, overrides });
    // Exact versions keep npm from ending a conflict by replacing what the project had.
    if (packages.length > 0) await project.run('npm', 'install', '--save-exact', ...packages);
    project.write(receipt, '');
  }
  await project.run('npm', 'install', source ?? (await tarball()));
  return project;
}

/** The project that the specs of build tools, test runners and runtimes share. */
export const toolsProject = lazy(() =>
  createProject('tools', {
    packages: [
      ...['jest@30', 'jest-environment-jsdom@30', 'ts-jest', '@types/jest@30'],
      ...[
        '@babel/core@7',
        '@babel/preset-env@7',
        '@babel/preset-typescript@7',
        'typescript@5',
        '@types/node@20',
      ],
      ...['esbuild', 'react', 'react-dom', 'bun', 'deno', 'workerd'],
    ],
  }),
);

/** The block of code of a page of the docs that contains `text`. */
export function codeFrom(page: string, text: string) {
  const blocks = [...readFileSync(page, 'utf8').matchAll(/^```[jt]sx?\n(.*?)^```/gms)];
  const found = blocks.find(([, code]) => code.includes(text));
  if (!found) throw new Error(`No code in ${page} contains "${text}"`);
  return found[1];
}
