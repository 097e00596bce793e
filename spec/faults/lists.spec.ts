import { expect } from 'chai';
import { cleanUp, faulty, jsonOf, namesOf, open, quirky } from '../support/servers.js';
import { until, warningsOf } from '../support/servers.js';
import { connected, forEach, MODERN_HTTP, MODERN_WS, WS } from '../transports/kinds.js';
import { connectFaulty, expectToWork } from './support.js';

const OWN_TOOLS = 11;

for (const transport of ['stdio', 'http', 'sse'] as const) {
  const connect = (...args: string[]) => connectFaulty(transport, ...args);

  describe(`a bad server on ${transport}`, () => {
    afterEach(cleanUp);

    it('has its one malformed tool skipped, and its pages followed to the end', async () => {
      const mcp = await connect('--fault', 'bad-tool', '--page-size', '2');
      expect(await namesOf(mcp))
        .to.have.length(OWN_TOOLS)
        .and.not.include('bad');
      expect(warningsOf(mcp)).to.have.length(1);
      expect(warningsOf(mcp)[0]).to.contain('"bad"').and.contain('inputSchema');
    });

    it('has a cursor loop end with the tools seen so far', async () => {
      const mcp = await connect('--fault', 'cursor-loop', '--page-size', '4');
      expect(await namesOf(mcp)).to.have.length(OWN_TOOLS);
      expect(warningsOf(mcp).at(-1)).to.match(/repeats (a cursor|its entries)/);
    });

    it('is ready with no tools if it declares none', async () => {
      const mcp = await connect('--fault', 'no-tools-capability');
      expect(await mcp.tools()).to.deep.equal([]);
      expect(warningsOf(mcp)).to.deep.equal([]);
    });

    it('is read correctly with split UTF-8 and CRLF', async () => {
      const mcp = await connect('--fault', 'split-utf8', '--fault', 'crlf');
      const [echo] = await mcp.tools();
      expect(echo.definition.description).to.equal('Returns its input (é, 世界, 🙂)');
      expect(jsonOf(await echo.call({ message: 'ü🙂' })).arguments.message).to.equal('ü🙂');
      expect(warningsOf(mcp)).to.deep.equal([]);
    });

    it('costs a few refetches with 1,000 list changes, and loses none of 1,000 logs', async () => {
      const mcp = await connect();
      await mcp.callTool('storm', { n: 1000 });
      await mcp.callTool('add_tool', { name: 'newest' });
      await until(async () => (await namesOf(mcp)).includes('newest'));
      expect(jsonOf(await mcp.callTool('stats')).toolsList).to.be.at.most(6);

      await mcp.callTool('storm', { n: 1000, kind: 'log' });
      const logs = () => mcp.events.filter(({ type }) => type === 'log').map(({ data }) => data);
      await until(() => logs().length >= 1000);
      expect(logs()).to.deep.equal(Array.from({ length: 1000 }, (_, index) => `log ${index}`));
    });
  });
}

describe('a list of tools', () => {
  afterEach(cleanUp);

  it('whose every page is the same is taken once', async () => {
    const mcp = open({ connections: { s: quirky('same-cursor') } });
    expect(await namesOf(mcp)).to.deep.equal(['a', 'b']);
    expect(warningsOf(mcp).at(-1)).to.match(/repeats (a cursor|its entries)/);
  });

  it('may hold names that mean something to JavaScript, as may the connections', async () => {
    const names = ['__proto__', 'constructor', 'toString', 'then'];
    const mcp = open({ connections: { ['__proto__']: faulty('--tools', names.join()) } });
    expect(await namesOf(mcp)).to.include.members(names);
    for (const name of names) expect(jsonOf(await mcp.callTool(name)).tool).to.equal(name);
    expect(Object.keys(mcp.status())).to.deep.equal(['__proto__']);
  });

  it('arrives from a server that quotes ids as strings, as it does for the SDK', async () => {
    await expectToWork(open({ connections: { s: quirky('string-ids') }, requestTimeoutMs: 4000 }));
  });

  forEach([MODERN_HTTP, WS, MODERN_WS], (kind) => {
    it('ends on the newest after 1,000 real changes, with a few refetches', async () => {
      const { server, mcp } = await connected(kind);
      const names = Array.from({ length: 1000 }, (_, index) => `added_${index}`);
      await mcp.callTool('add_tools', { names });
      await until(async () => (await namesOf(mcp)).includes('added_999'));
      expect(server.noted('list').length).to.be.at.most(8);
    });
  });
});
