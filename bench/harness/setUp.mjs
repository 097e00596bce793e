import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const NODE_MAJOR = 24;
const folder = new URL('../', import.meta.url);
const readJson = (path) => JSON.parse(readFileSync(new URL(path, folder), 'utf8'));

/** The peers' exact versions, by package name. */
export const peerVersions = readJson('package.json').dependencies;

export const onNode24 = Number.parseInt(process.versions.node) >= NODE_MAJOR;

/** Runs this program again on the Node that NODE24 names, and gives its exit code. */
export function rerunOnNode24() {
  const node = process.env.NODE24;
  const version = node && spawnSync(node, ['-p', 'process.versions.node']).stdout;
  if (!(Number.parseInt(version) >= NODE_MAJOR)) {
    const found = node ? `NODE24 (${node}) is not one` : `this is Node ${process.versions.node}`;
    throw new Error(
      `The benchmark needs Node ${NODE_MAJOR} or later, and ${found}. ` +
        'Run it on such a Node, or set NODE24 to the path of its executable.',
    );
  }
  return spawnSync(node, process.argv.slice(1), { stdio: 'inherit' }).status ?? 1;
}

export function installPeersIfMissing() {
  const installed = ([name, version]) => {
    const path = `node_modules/${name}/package.json`;
    return existsSync(new URL(path, folder)) && readJson(path).version === version;
  };
  if (Object.entries(peerVersions).every(installed)) return;
  console.error('Installing the peers in bench/node_modules');
  const { status } = spawnSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error', {
    cwd: folder,
    shell: true,
    // Standard output is for the report alone.
    stdio: ['ignore', process.stderr, 'inherit'],
  });
  if (status !== 0) throw new Error('`npm ci` failed in bench/.');
}
