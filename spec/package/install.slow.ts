import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { entries } from '../../scripts/entries.js';
import { faulty } from '../support/servers.js';
import { standalone } from './connections.js';
import { createProject, INSTALL_MS, repository, tarball, type Project } from './project.js';

const program = (load) => `(async () => {
  const { createSyncClient, resultText } = ${load};
  const mcp = createSyncClient({ connections: { s: ${JSON.stringify(faulty())} } });
  console.log(resultText(await mcp.callTool('progress')));
  await mcp.close();
})()`;

async function worksIn(project: Project) {
  for (const load of ["await import('rxmcp')", "require('rxmcp')"]) {
    expect(await project.run('node', '-e', program(load))).to.equal('done');
  }
}

describe('the package', () => {
  let app: Project;

  before(async function () {
    this.timeout(INSTALL_MS);
    app = await createProject('packed');
  });

  it('passes publint and attw', async () => {
    const file = await tarball();
    expect(await repository.run('publint', 'run', file, '--strict')).to.include('All good');
    expect(await repository.run('attw', file)).to.include('No problems found');
  });

  it('works from the tarball, by import and by require', () => worksIn(app));

  it('brings at most 45 packages, and its command needs no others', async () => {
    const folders = await app.run('npm', 'ls', '--all', '--parseable');
    expect(folders.match(/node_modules.*$/gm)).to.have.length.within(20, 45);
    const { command, args } = faulty();
    const gateway = {
      command: 'node',
      args: ['node_modules/rxmcp/dist/node/cli.js', 'serve', '--', command, ...args],
    };
    const called = await app.run(
      'rxmcp',
      'call',
      'progress',
      '-e',
      'RXMCP_HOME=home',
      '--',
      gateway.command,
      ...gateway.args,
    );
    expect(called).to.equal('done');
  });

  it('works from a git URL of the last commit', async () =>
    worksIn(await createProject('cloned', { source: `git+${pathToFileURL(resolve('.'))}` })));

  it('gives import and require one and the same module', async () => {
    const code = `for (const name of ${JSON.stringify(standalone)})
      import(name).then((module) => module === require(name) || console.log(name));`;
    // A module that an import is still loading cannot be required.
    const preload = standalone.flatMap((specifier) => ['--import', specifier]);
    expect(await app.run('node', ...preload, '-e', code)).to.equal('');
  });

  it('loads each entry point without the optional peers that it does not need', async () => {
    const needs = {
      'ai-sdk': 'ai',
      langchain: '@langchain/core',
      'openai-agents': '@openai/agents',
    };
    for (const { specifier, name } of entries) {
      const code = `import('${specifier}').then(() => 'loaded', (error) => error.message).then(console.log)`;
      expect(await app.run('node', '-e', code), specifier).to.include(
        needs[name] ? `Cannot find package '${needs[name]}'` : 'loaded',
      );
    }
  });

  it('loads a few files of its own, and no package but RxJS, to run on fakes', async () => {
    app.copy('loading');
    const urls = (
      await app.run('node', '--import', './loading/log.mjs', 'loading/fakes.mjs')
    ).split('\n');
    const packages = urls.flatMap((url) => /.*node_modules\/([^/]+)/.exec(url)?.[1] ?? []);
    expect([...new Set(packages)]).to.have.members(['rxmcp', 'rxjs']);
    expect(packages.filter((name) => name === 'rxmcp')).to.have.length.below(6);
  });

  it('has source maps that lead a stack trace to the TypeScript source', async () => {
    const code = `try { require('rxmcp').createSyncClient({ connections: 1 }) } catch (error) { console.log(error.stack) }`;
    expect(await app.run('node', '--enable-source-maps', '-e', code)).to.match(
      /src\/client\/\w+\.ts:\d+/,
    );
  });

  it('carries the license of each package that it bundles', () => {
    const read = (file: string) => readFileSync(app.path('node_modules/rxmcp/dist', file), 'utf8');
    const bundled = readdirSync(app.path('node_modules/rxmcp/dist/node'))
      .filter((file) => file.endsWith('.map'))
      .flatMap((file) => JSON.parse(read(`node/${file}`)).sources)
      .flatMap((source) => /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(source)?.[1] ?? []);
    expect(bundled).to.include('io-ts');
    for (const name of new Set(bundled))
      expect(read('THIRD-PARTY-LICENSES.md')).to.include(`## ${name} `);
  });

  it('has a working command', async () => {
    const { command, args } = faulty();
    expect(await app.run('rxmcp', 'call', 'progress', '--', command, ...args)).to.equal('done');
  });
});
