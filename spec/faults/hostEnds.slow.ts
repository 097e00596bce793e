import { expect } from 'chai';
import { cleanUp, faulty, pidFile, quirky, until } from '../support/servers.js';
import { HTTP, REMOTE, serverOf } from '../transports/kinds.js';
import { startHost } from './hosts.js';
import { neverAnswer } from './support.js';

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

  it('that closes its client ends by itself, whatever its connections were doing', async () => {
    const pids = pidFile();
    const [down, hanging] = [await serverOf(HTTP), await serverOf(HTTP)];
    const connections = { stdio: faulty('--fault', 'grandchild', ...pids.args) };
    for (const [index, kind] of REMOTE.entries()) {
      connections[`remote${index}`] = (await serverOf(kind)).connection;
    }
    await down.kill();
    hanging.intercept = neverAnswer;
    const host = await startHost('close', {
      connections: { ...connections, down: down.connection, hanging: hanging.connection },
      // Any timer that is left would outlast this spec.
      requestTimeoutMs: 600_000,
      reconnect: { initialDelayMs: 600_000, maxDelayMs: 600_000, livenessMs: 600_000 },
      startupWaitMs: 5000,
    });
    expect(host.ready).to.equal(Object.keys(connections).join());
    expect(await host.ended).to.deep.equal({ code: 0, signal: null, stderr: '' });
    expect(pids.running()).to.deep.equal([]);
  });
});
