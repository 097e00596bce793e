import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import {
  cleanUp,
  faulty,
  linesOf,
  pidFile,
  quirky,
  scratchFile,
  until,
} from '../support/servers.js';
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
    ['gets SIGKILL', 'wait', 'SIGKILL', { signal: 'SIGKILL' }],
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

  for (const [ending, signal] of [['exit'], ['wait', 'SIGTERM']]) {
    it(`that ends by ${signal ?? ending} leaves no descendant that is in a process group of its own`, async () => {
      const pids = pidFile();
      const host = await startHost(ending, {
        connections: { s: quirky('detached-child', ...pids.args) },
      });
      if (signal) host.child.kill(signal);
      await host.ended;
      expect(pids.all()).to.have.length(2);
      await until(() => pids.running().length === 0);
    });
  }

  for (const [ending, signal] of [['exit'], ['wait', 'SIGINT'], ['wait', 'SIGKILL']]) {
    it(`that ends by ${signal ?? ending} lets a child log and save, and leaves no watchdog`, async () => {
      const [pids, saved] = [pidFile(), scratchFile('saved')];
      const s = quirky('save-on-end', saved, ...pids.args);
      const host = await startHost(ending, { connections: { s } });
      if (signal) host.child.kill(signal);
      await until(() => pids.running().length === 0);
      expect(linesOf(saved)).to.deep.equal(['saved']);
      const listing = () => execFileSync('ps', ['-Aww', '-o', 'args='], { encoding: 'utf8' });
      await until(() => !listing().includes(`rxmcp-watchdog ${pids.all()[0]}\n`));
    });
  }

  it('keeps its signals to itself, with a child running and a file locked', async () => {
    const script = `
      const names = ['SIGINT', 'SIGTERM', 'SIGHUP'];
      const count = () => names.reduce((sum, name) => sum + process.listenerCount(name), 0);
      const before = count();
      const { createSyncClient } = await import('./src/index.ts');
      const { fileStorage } = await import('./src/storage/index.ts');
      const mcp = createSyncClient({ connections: { s: ${JSON.stringify(faulty())} } });
      const storage = fileStorage(process.argv[1]);
      await mcp.ready();
      await storage.lock('key', async () => {
        const added = count() - before;
        process.once('SIGTERM', () => mcp.close({ drainMs: 60_000 }));
        const call = mcp.callTool('sleep', { ms: 500 });
        process.kill(process.pid, 'SIGTERM');
        await Promise.all([storage.set('key', 'value'), call]);
        console.log(added, 'drained');
      });`;
    const args = ['--import', 'tsx', '--input-type=module', '-e', script, scratchFile('storage')];
    expect(String(execFileSync(process.execPath, args))).to.equal('0 drained\n');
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
