import { expect } from 'chai';
import { cleanUp, jsonOf, namesOf, open, quirky, warningsOf } from '../support/servers.js';
import { connectFaulty } from './support.js';

describe('an endless list', () => {
  afterEach(cleanUp);

  const CASES = [
    ['of new tools ends at 100,000', ['endless-list', '1000'], 100_000, '100000 entries'],
    ['of small pages ends at 10,000 pages', ['endless-list', '1'], 10_000, '10000 pages'],
    ['of empty pages ends at 10,000 pages', ['endless-list', '0'], 0, '10000 pages'],
    ['of the same tools under new cursors ends', ['endless-repeats', '50'], 50, 'are kept'],
  ] as const;
  for (const [title, quirk, count, warning] of CASES) {
    it(`${title}, with a few warnings`, async () => {
      const mcp = open({ connections: { s: quirky(...quirk) } });
      await mcp.ready();
      expect((await mcp.tools()).length).to.equal(count);
      expect(warningsOf(mcp).at(-1)).to.contain(warning);
      expect(warningsOf(mcp).length).to.be.at.most(5);
    });
  }
});

describe('an honest list of 10,000 tools in pages of 10', () => {
  afterEach(cleanUp);

  const args = ['--many', '10000', '--page-size', '10'];
  for (const transport of ['stdio', 'http', 'sse'] as const) {
    it(`arrives whole on ${transport}`, async () => {
      const mcp = await connectFaulty(transport, ...args);
      expect((await namesOf(mcp)).filter((name) => name.startsWith('tool_')).length).to.equal(
        10_000,
      );
      expect(jsonOf(await mcp.callTool('tool_9999')).tool).to.equal('tool_9999');
      expect(warningsOf(mcp)).to.deep.equal([]);
    });
  }
});
