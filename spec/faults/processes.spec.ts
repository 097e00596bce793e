import { expect } from 'chai';
import { writeFileSync } from 'node:fs';
import { cleanUp, failure, faulty, isRunning, jsonOf, open, pidFile } from '../support/servers.js';
import { quirky, scratchFile, until, warningsOf } from '../support/servers.js';
import { reaches } from '../transports/kinds.js';
import { expectToWork } from './support.js';

const withFaults = (faults: string[], ...args: string[]) =>
  faulty(...faults.flatMap((fault) => ['--fault', fault]), ...args);

describe('a child process', () => {
  afterEach(cleanUp);

  describe('that cannot be started', () => {
    const CASES = {
      ENOENT: () => ({ command: scratchFile('missing') }),
      EACCES: () => {
        const command = scratchFile('plain');
        writeFileSync(command, '');
        return { command };
      },
      cwd: () => ({ ...faulty(), cwd: scratchFile('missing') }),
    };
    for (const [cause, connection] of Object.entries(CASES)) {
      it(`is failed at once, and the error says ${cause}`, async () => {
        const mcp = open({ connections: { s: connection() } });
        const error = await failure(mcp.ready());
        expect(error.code).to.equal('connect');
        expect(error.message).to.contain(cause);
        expect(mcp.status().s).to.include({ state: 'failed', attempt: 1 });
      });
    }
  });

  describe('that dies', () => {
    it('gives its exit code to the call, and is started again', async () => {
      const mcp = open({ connections: { s: faulty() } });
      const error = await failure(mcp.callTool('crash'));
      expect(error.code).to.equal('interrupted');
      expect(error.message).to.contain('exited with code 1');
      expect(jsonOf(await mcp.callTool('stats')).calls).to.deep.equal({ stats: 1 });
    });

    it('is noticed although its own child holds the pipes, and that child is ended', async () => {
      const pids = pidFile();
      const mcp = open({ connections: { s: withFaults(['grandchild=inherit'], ...pids.args) } });
      expect((await failure(mcp.callTool('crash'))).code).to.equal('interrupted');
      await until(() => !isRunning(pids.all()[1]));
      await expectToWork(mcp);
    });
  });

  describe('that writes other things', () => {
    it('has each line that is not JSON reported, and stays connected', async () => {
      const mcp = open({ connections: { s: withFaults(['banner']) } });
      await expectToWork(mcp);
      expect(mcp.status().s.warnings).to.deep.equal(
        ['Faulty server v1.0.0', '{ starting up...', 'debug: this line is not JSON'].map(
          (line) => `Skipped output that is not JSON: ${line}`,
        ),
      );
    });

    it('has a flood on stderr drained into events, and only its tail in an error', async () => {
      const mcp = open({ connections: { s: withFaults(['stderr-flood']) } });
      await expectToWork(mcp);
      const lines = mcp.events.filter(({ type }) => type === 'stderr');
      expect(lines.length).to.be.above(2048);
      expect(lines[0].text).to.equal(`${'noise '.repeat(170)}...`);
      const { message } = await failure(mcp.callTool('crash'));
      expect(message).to.contain('noise ...').and.have.length.below(2500);
      expect(warningsOf(mcp)).to.deep.equal([]);
    });
  });

  describe('on close()', () => {
    it('is gone with all its descendants, whatever it ignores', async () => {
      const pids = pidFile();
      const stubborn = withFaults(['ignore-term', 'grandchild'], ...pids.args);
      const mcp = open({
        connections: {
          stubborn,
          wrapped: {
            command: 'sh',
            args: ['-c', '"$@"; :', 'sh', stubborn.command, ...stubborn.args],
          },
          leavesAChild: withFaults(['grandchild=inherit'], ...pids.args),
          detaches: quirky('detached-child', ...pids.args),
          s: withFaults(['hang-init', 'ignore-term', 'grandchild'], ...pids.args),
        },
      });
      await until(() => pids.all().length === 10 && mcp.status().stubborn.state === 'ready');
      expect(mcp.status().s.state).to.equal('connecting');
      await mcp.close();
      expect(pids.running()).to.deep.equal([]);
    });

    it('is not left behind when it has barely been started', async () => {
      const pids = pidFile();
      const children = () =>
        process.getActiveResourcesInfo().filter((type) => type === 'ProcessWrap');
      const before = children().length;
      for (const turns of [0, 1, 3]) {
        const mcp = open({ connections: { s: faulty(...pids.args) } });
        for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
        await mcp.close();
        expect(pids.running()).to.deep.equal([]);
      }
      await until(() => children().length <= before);
    });
  });

  it('is ended when it is replaced by reconnect()', async () => {
    const pids = pidFile();
    const mcp = open({ connections: { s: withFaults(['grandchild'], ...pids.args) } });
    await reaches(mcp, 'ready');
    await mcp.connection('s').reconnect();
    await until(() => pids.running().length === 2);
    expect(pids.running()).to.deep.equal(pids.all().slice(2));
  });
});
