import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { scripted } from '../cli/support.js';
import { useFolder } from '../config/support.js';
import {
  cleanUp,
  faulty,
  jsonOf,
  onCleanUp,
  open,
  serveFaulty,
  until,
} from '../support/servers.js';

const MAIN = fileURLToPath(new URL('../../src/cli/main.ts', import.meta.url));

function spawnCommand(...argv) {
  const child = spawn(process.execPath, ['--import', 'tsx', MAIN, ...argv]);
  const run = { child, err: '', exited: once(child, 'exit') };
  child.stderr.on('data', (chunk) => (run.err += chunk));
  onCleanUp(() => child.kill());
  return run;
}

describe('the rxmcp command as a process', () => {
  const folder = useFolder();
  afterEach(cleanUp);

  for (const [signal, code] of [
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ]) {
    it(`cancels its call and ends its servers on ${signal}`, async () => {
      const { url } = await serveFaulty('http');
      const observer = open({ connections: { web: { url } } });
      const stats = async () => jsonOf(await observer.callTool('stats'));
      const local = faulty('--pid-file', folder.path('pid'), '--fault', 'ignore-term');
      const config = folder.write('mcp.json', { mcpServers: { web: { url }, local } });
      const { child, exited } = spawnCommand('call', 'sleep', '{"ms":600000}', '-c', config);
      await until(async () => (await stats()).calls.sleep);
      child.kill(signal);
      expect(await exited).to.deep.equal([code, null]);
      expect((await stats()).cancelled).to.equal(1);
      expect(() => process.kill(Number(readFileSync(folder.path('pid'), 'utf8')), 0)).to.throw(
        'ESRCH',
      );
    });
  }

  it('ends after a question although its input stays open', async () => {
    const questions = [{ message: 'Go?', requestedSchema: { type: 'object', properties: {} } }];
    const { child, exited } = spawnCommand(
      'call',
      'ask',
      JSON.stringify({ questions }),
      ...scripted(),
    );
    child.stdin.write('y\n');
    expect(await exited).to.deep.equal([0, null]);
  });

  it('ends quietly when its reader has left', async () => {
    const run = spawnCommand('status', '--watch', ...scripted());
    run.child.stdout.destroy();
    expect(await run.exited).to.deep.equal([141, null]);
    expect(run.err).to.equal('');
  });
});
