// Node for Windows under Wine, with a project that has installed the packed tarball.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, cpSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installForWindows } from '../interop/conda.js';
import { createProject, repository } from '../package/project.js';

const NODE = String.raw`C:\Program Files\nodejs\node.exe`;

async function installWine() {
  if (await repository.run('sh', '-c', 'command -v wine || true')) return;
  await repository.run('apt-get', 'update', '-qq');
  await repository.run('apt-get', 'install', '-yqq', '--no-install-recommends', 'wine', 'wine64');
}

/** Installs what is missing, and makes a new Windows machine whose folders have spaces in their names. */
export async function startWindows() {
  // Node 24 crashes under Debian's Wine 8.
  const [installed, nodeFolder] = await Promise.all([
    createProject('windows/app'),
    installForWindows('windows-node22', 'nodejs=22'),
    installWine(),
  ]);
  const prefix = installed.path('../machine');
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    LANG: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEPATH: String.raw`C:\Program Files\nodejs`,
    WINEDEBUG: '-all',
    // Nothing is to be downloaded for .NET or for web pages, and no menu entry made.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  };
  const app = join(prefix, 'drive_c/My App');
  let runs = 0;

  /** Node for Windows cannot write to a Unix pipe, so all output goes to a file. */
  function start(command: string, args: string[]) {
    const log = join(prefix, `output-${runs++}.txt`);
    const file = openSync(log, 'a');
    const child = spawn(command, args, { cwd: app, env, stdio: ['ignore', file, file] });
    closeSync(file);
    const output = () => readFileSync(log, 'utf8');
    return { child, output, ended: once(child, 'exit').then(([code]) => code) };
  }
  async function run(...args: string[]) {
    const { ended, output } = start('wine', args);
    if ((await ended) !== 0) throw new Error(`${args.join(' ')} failed:\n${output()}`);
    return output();
  }

  mkdirSync(app, { recursive: true });
  await run('wineboot', '-i');
  await run('winecfg', '-v', 'win10');
  cpSync(nodeFolder, join(prefix, 'drive_c/Program Files/nodejs'), { recursive: true });
  cpSync(installed.path(), app, { recursive: true, filter: (path) => !path.endsWith('.bin') });
  cpSync(join(import.meta.dirname, 'app'), app, { recursive: true });
  const server = join(app, 'node_modules/windows-server');
  cpSync(join(app, 'server.mjs'), join(server, 'server.mjs'));
  const manifest = { name: 'windows-server', version: '1.0.0', bin: 'server.mjs' };
  writeFileSync(join(server, 'package.json'), JSON.stringify(manifest));
  // npm for Windows writes the .cmd files of the packages' commands.
  await run('cmd', '/c', 'npm', 'rebuild', '--offline', '--no-update-notifier');
  // Wine's cmd stops at their last line's trick, which only suppresses a prompt after Ctrl-C.
  for (const name of ['rxmcp', 'windows-server']) {
    const file = join(app, `node_modules/.bin/${name}.cmd`);
    writeFileSync(file, readFileSync(file, 'utf8').replace(/^endLocal .* title \S+ & /m, ''));
  }

  return {
    run: (...args: string[]) => run(NODE, ...args),
    start: (...args: string[]) => start('wine', [NODE, ...args]),
    path: (name: string) => join(app, name),
    /** Ends the processes of this machine, and of no other. */
    shutDown: () => start('wineserver', ['-k']).ended,
  };
}
