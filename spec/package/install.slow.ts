import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { faulty } from '../support/servers.js';

const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
const bin = (name) => resolve('node_modules/.bin', name);

const program = (load) => `(async () => {
  const { createSyncClient, resultText } = ${load};
  const mcp = createSyncClient({ connections: { s: ${JSON.stringify(faulty())} } });
  console.log(resultText(await mcp.callTool('progress')));
  await mcp.close();
})()`;

describe('the package', () => {
  let root, tarball, app;

  function install(name, source) {
    const folder = join(root, name);
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), '{ "private": true }');
    run(folder, 'npm', 'install', source);
    return folder;
  }

  function worksIn(folder) {
    for (const load of ["await import('rxmcp')", "require('rxmcp')"]) {
      expect(run(folder, process.execPath, '-e', program(load))).to.equal('done');
    }
  }

  before(() => {
    root = mkdtempSync(join(tmpdir(), 'rxmcp-'));
    tarball = join(
      root,
      run('.', 'npm', 'pack', '--silent', '--pack-destination', root).split('\n').at(-1),
    );
    app = install('packed', tarball);
  });
  after(() => rmSync(root, { recursive: true, force: true }));

  it('passes publint and attw', () => {
    expect(run('.', bin('publint'), 'run', tarball, '--strict')).to.include('All good');
    expect(() => run('.', bin('attw'), tarball, '--profile', 'esm-only')).to.not.throw();
  });

  it('works from the tarball, by import and by require', () => worksIn(app));

  it('works from a git URL of the last commit', () =>
    worksIn(install('cloned', `git+${pathToFileURL(resolve('.'))}`)));

  it('loads each entry point without the optional peers that it does not need', () => {
    const needs = {
      'ai-sdk': 'ai',
      langchain: '@langchain/core',
      'openai-agents': '@openai/agents',
    };
    const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
    for (const entry of Object.keys(exports).filter((name) => !name.endsWith('.json'))) {
      const code = `import('rxmcp${entry.slice(1)}').then(() => 'loaded', (error) => error.message).then(console.log)`;
      const peer = needs[entry.slice(2)];
      expect(run(app, process.execPath, '-e', code), entry).to.include(
        peer ? `Cannot find package '${peer}'` : 'loaded',
      );
    }
  });

  it('has a working command', () => {
    const { command, args } = faulty();
    expect(
      run(app, join(app, 'node_modules/.bin/rxmcp'), 'call', 'progress', '--', command, ...args),
    ).to.equal('done');
  });
});
