import { expect } from 'chai';
import { cleanUp, faulty, pidFile, quirky, until } from '../support/servers.js';
import { startHost } from './hosts.js';

describe('a host with a child that ignores end of input and SIGTERM, and a grandchild', () => {
  afterEach(cleanUp);

  const ENDINGS = [
    ['calls process.exit()', 'exit', undefined, { code: 0 }],
    ['throws', 'throw', undefined, { code: 1 }],
    ['gets SIGINT', 'wait', 'SIGINT', { signal: 'SIGINT' }],
    ['gets SIGTERM', 'wait', 'SIGTERM', { signal: 'SIGTERM' }],
    ['gets SIGHUP', 'wait', 'SIGHUP', { signal: 'SIGHUP' }],
    ['closes the client in its own SIGINT handler', 'handled', 'SIGINT', { code: 0 }],
  ] as const;

  for (const [what, ending, signal, expected] of ENDINGS) {
    it(`ends as it would otherwise, and leaves no orphan, when it ${what}`, async () => {
      const pids = pidFile();
      const s = faulty('--fault', 'ignore-term', '--fault', 'grandchild', ...pids.args);
      const host = await startHost(ending, { connections: { s } });
      if (signal) host.child.kill(signal);
      expect(await host.ended).to.include(expected);
      expect(pids.all()).to.have.length(2);
      await until(() => pids.running().length === 0);
    });
  }
});

describe('a host', () => {
  afterEach(cleanUp);

  it('that exits leaves no descendant that is in a process group of its own', async () => {
    const pids = pidFile();
    const host = await startHost('exit', {
      connections: { s: quirky('detached-child', ...pids.args) },
    });
    await host.ended;
    expect(pids.all()).to.have.length(2);
    await until(() => pids.running().length === 0);
  });

  it('that gets SIGKILL leaves no child that exits on end of input', async () => {
    const pids = pidFile();
    const host = await startHost('wait', { connections: { s: faulty(...pids.args) } });
    expect(pids.running()).to.have.length(1);
    host.child.kill('SIGKILL');
    await until(() => pids.running().length === 0);
  });
});
