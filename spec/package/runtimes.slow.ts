import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { cleanUp, failure } from '../support/servers.js';
import { everyTransport, healthy, standalone } from './connections.js';
import { INSTALL_MS, toolsProject, type Project } from './project.js';

describe('a server program', () => {
  let project: Project, connections;

  before(async function () {
    this.timeout(INSTALL_MS);
    project = await toolsProject();
    connections = await everyTransport();
    project.copy('server');
    project.write('connections.json', connections);
  });
  after(cleanUp);

  const outcomes = async (command: string, ...args: string[]) =>
    JSON.parse(await project.run(command, ...args, 'connections.json'));

  for (const [runtime, ...args] of [['node'], ['bun'], ['deno', 'run', '--allow-all']]) {
    it(`on ${runtime} reaches every transport, reads configs, and has one copy of rxmcp`, async () => {
      const run = (file: string) => project.run(runtime, ...args, `server/${file}`);
      expect(await outcomes(runtime, ...args, 'server/main.mjs')).to.deep.equal(
        healthy(connections),
      );
      expect(await run('configs.mjs')).to.equal('json,yaml');
      expect(await run('oneModule.mjs')).to.equal('true');
    });
  }

  /** Bundles a file with esbuild, and gives the bundle's path. */
  async function esbuild(file: string, outfile: string, ...flags: string[]) {
    await project.run('esbuild', `server/${file}`, '--bundle', `--outfile=${outfile}`, ...flags);
    return outfile;
  }

  it('on workerd reaches every remote transport, with no compatibility flag', async () => {
    const { stdio, ...remote } = connections;
    // Wrangler's conditions.
    const flags = ['--format=esm', '--conditions=workerd,worker,browser'];
    const date = project.versionOf('workerd').replace(/^1\.(\d{4})(\d\d)(\d\d).*/, '$1-$2-$3');
    project.write('remote.json', remote);
    project.write(
      'workerd.capnp',
      `using Workerd = import "/workerd/workerd.capnp";
      const config :Workerd.Config = (services = [
        (name = "main", worker = (
          modules = [(name = "main", esModule = embed "${await esbuild('worker.mjs', 'worker.js', ...flags)}")],
          bindings = [(name = "connections", json = embed "remote.json")],
          compatibilityDate = "${date}")),
        (name = "internet", network = (allow = ["local"])),
      ]);`,
    );
    const { stdout, stderr } = await project.exec('workerd', ['test', 'workerd.capnp']);
    expect(stdout + stderr).to.include(JSON.stringify(healthy(remote)));
  });

  describe('in one bundle from esbuild', () => {
    const ESM = ['--platform=node', '--format=esm'];
    const banner = () => /--banner:js="(.*)"/.exec(readFileSync('docs/toolchains.md', 'utf8'));

    it('works as CommonJS', async () => {
      const main = await esbuild('main.mjs', 'out/main.cjs', '--platform=node');
      expect(await outcomes('node', main)).to.deep.equal(healthy(connections));
      const configs = await esbuild('configs.mjs', 'out/configs.cjs', '--platform=node');
      expect(await project.run('node', configs)).to.equal('json,yaml');
    });

    it('works as ESM with the banner from the docs', async () => {
      const flags = [...ESM, `--banner:js=${banner()[1]}`];
      const main = await esbuild('main.mjs', 'out/main.mjs', ...flags);
      expect(await outcomes('node', main)).to.deep.equal(healthy(connections));
      const configs = await esbuild('configs.mjs', 'out/configs.mjs', ...flags);
      expect(await project.run('node', configs)).to.equal('json,yaml');
    });

    it('names that banner in the error of each connection that lacks it', async () => {
      const errors = await outcomes('node', await esbuild('main.mjs', 'out/bare.mjs', ...ESM));
      for (const name of Object.keys(connections)) expect(errors[name]).to.include(banner()[0]);
    });

    it('loads each entry point without the banner, or names it', async () => {
      for (const specifier of standalone) {
        project.write('server/entry.mjs', `export * from '${specifier}';`);
        const bundle = await esbuild('entry.mjs', 'out/entry.mjs', ...ESM);
        const loading = project.run('node', bundle);
        if (!/config/.test(specifier)) await loading;
        else expect((await failure(loading)).message, specifier).to.include(banner()[0]);
      }
    });

    it('has one copy of rxmcp for import and require', async () => {
      const code = `import { McpClientError } from 'rxmcp';
        console.log(require('rxmcp').McpClientError === McpClientError);`;
      project.write('server/mixed.js', code);
      for (const platform of ['node', 'browser']) {
        const bundle = await esbuild('mixed.js', 'out/mixed.cjs', `--platform=${platform}`);
        expect(await project.run('node', bundle), platform).to.equal('true');
      }
    });
  });
});
