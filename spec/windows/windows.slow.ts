import { existsSync, readdirSync } from 'node:fs';
import { expect } from 'chai';
import { INSTALL_MS } from '../interop/conda.js';
import { until } from '../support/servers.js';
import { startWindows } from './wine.js';

describe('the tarball on Node for Windows', () => {
  let windows;
  before(async function () {
    this.timeout(INSTALL_MS);
    windows = await startWindows();
  });
  after(() => windows?.shutDown());

  // They use only Node's own test runner, so that they also run on a real Windows.
  const files = readdirSync(new URL('app', import.meta.url));
  for (const file of files.filter((name) => name.endsWith('.test.mjs'))) {
    it(`passes ${file}`, async () => {
      const report = await windows.run('--test-reporter=spec', file);
      console.log(report.replace(/^ℹ.*\n/gm, '').replace(/^(?=.)/gm, '      '));
      expect(report).to.match(/^ℹ pass [1-9]/m);
    });
  }

  // Wine turns SIGINT into Ctrl-C, which a Windows program cannot send through Node.
  for (const [ending, says] of [
    ['wait', 'ready\n'],
    ['once before', 'ready\ndrained\n'],
    ['once after', 'ready\ndrained\n'],
  ]) {
    it(`lets a server save at Ctrl-C, in a host that is told to ${ending}`, async () => {
      const host = windows.start('host.mjs', ending, '--save', ending);
      await until(() => host.output().includes('ready'));
      host.child.kill('SIGINT');
      await host.ended;
      expect(host.output()).to.equal(says);
      expect(existsSync(windows.path(ending))).to.equal(true);
    }).timeout(60_000);
  }
});
