import { expect } from 'chai';
import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  cleanUp,
  failure,
  faulty,
  jsonOf,
  onCleanUp,
  open,
  scratchFile,
} from '../support/servers.js';

/** What a child sees of its start, by way of the stderr in its error. */
async function reportOf(expression: string, settings = {}) {
  const args = ['-e', `console.error('<' + JSON.stringify(${expression}) + '>')`];
  const s = { command: process.execPath, args, protocol: 'legacy', ...settings };
  const { message } = await failure(open({ connections: { s } }).ready());
  return JSON.parse(/<(.*)>/.exec(message)[1]);
}

describe('a stdio server', () => {
  afterEach(cleanUp);

  it('gets its arguments as they are, with no shell', async () => {
    const name = '$HOME; `id` "a b" * > out';
    const mcp = open({ connections: { s: faulty('--name', name) } });
    expect(jsonOf(await mcp.callTool('echo')).server).to.equal(name);
  });

  it("gets its env and PATH, but not the rest of the host's", async () => {
    process.env.HOST_ONLY = '1';
    onCleanUp(() => delete process.env.HOST_ONLY);
    const names = await reportOf('Object.keys(process.env)', { env: { GIVEN: '1' } });
    expect(names).to.include.members(['GIVEN', 'PATH']).and.not.include('HOST_ONLY');
  });

  it('runs in its cwd', async () => {
    const cwd = realpathSync(dirname(scratchFile('any')));
    expect(await reportOf('process.cwd()', { cwd })).to.equal(cwd);
  });
});
