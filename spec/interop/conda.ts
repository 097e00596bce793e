// Installs the programs that the interop suite runs, from conda-forge, in the user's cache folder.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** The timeout of a hook that may have to install something. */
export const INSTALL_MS = 600_000;

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'rxmcp');

async function create(name: string, packages: string[]) {
  const prefix = join(CACHE, name);
  // Written last, so that an interrupted install or another set of packages is installed again.
  const receipt = join(prefix, `.installed-${encodeURIComponent(packages.join(' '))}`);
  if (!existsSync(receipt)) {
    const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
    await promisify(execFile)('micromamba', [...args, ...packages]).catch((cause) => {
      throw new Error(`micromamba could not install ${packages.join(', ')}: ${cause.message}`);
    });
    await writeFile(receipt, '');
  }
  return prefix;
}

/** Installs packages as the environment `name`, unless it has them, and gives its `bin` folder. */
export const install = async (name: string, ...packages: string[]) =>
  join(await create(name, packages), 'bin');

/** The same with the packages' builds for Windows, whose programs are in the folder that it gives. */
export const installForWindows = (name: string, ...packages: string[]) =>
  create(name, ['--platform', 'win-64', ...packages]);

/** The path of a Python that has `mcp` and `fastmcp`. */
export const python = async () =>
  join(await install('python', 'python=3.12', 'mcp=1.28', 'fastmcp=3'), 'python');
