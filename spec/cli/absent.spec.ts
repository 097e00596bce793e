import { expect } from 'chai';
import { useFolder } from '../config/support.js';
import { direct } from '../conformance/gateway.js';
import { rxmcp } from './support.js';

describe('a plain name on the command line', () => {
  const folder = useFolder();
  let prod, stop;
  before(async () => {
    const server = await direct();
    [prod, stop] = [{ url: server.url, oauth: false }, server.stop];
  });
  after(() => stop());
  const run = (mcpServers, ...argv) =>
    rxmcp([...argv, '--skip-invalid', folder.write('mcp.json', { mcpServers })]);

  for (const [why, test, code] of [
    ['failed', { command: 'rxmcp-no-such-program' }, 3],
    ['was left out', { url: '${UNSET}' }, 2],
  ]) {
    for (const [command, plain, safe, ...flags] of [
      ['call', 'test_simple_text', 'prod_test_simple_text', '--prefix'],
      ['read', 'test://static-text', 'prod+test://static-text'],
      ['read', 'test://template/7/data', 'prod+test://template/7/data'],
      ['prompt', 'test_simple_prompt', 'prod_test_simple_prompt'],
    ]) {
      it(`is refused by "${command} ${plain}" if an earlier server ${why}`, async () => {
        const servers = { staging: test, prod };
        for (const more of flags.length > 0 ? [[], flags] : [[]]) {
          const refused = await run(servers, command, plain, ...more);
          expect(refused).to.include({ code, out: '' });
          expect(refused.err).to.contain(`"${safe}"`);
        }
        expect((await run(servers, command, safe, ...flags)).code).to.equal(0);
      });
    }

    it(`is called if only a later server ${why}`, async () => {
      expect((await run({ prod, test }, 'call', 'test_simple_text')).code).to.equal(0);
    });
  }

  it('is read from the one server with a template for it', async () => {
    const uri = 'test://template/7/data';
    expect((await run({ prod }, 'read', uri)).out).to.equal('Data for 7\n');
    expect((await run({ a: prod, b: prod }, 'read', uri)).err).to.contain(
      `Ask for "a+${uri}" or "b+${uri}".`,
    );
    expect((await run({ prod }, 'read', 'other://x')).err).to.contain('"prod+other://x"');
  });
});
