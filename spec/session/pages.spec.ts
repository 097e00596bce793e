import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { limitNames } from '../../src/connection/limitNames.js';
import { reach, tool } from '../support/scripted.js';
import { cleanUp, failure, namesOf, until, warningsOf } from '../support/servers.js';

const onList = (answer) => (x) => x.method === 'tools/list' && answer(x, x.body.params.cursor);

describe('lists', () => {
  afterEach(cleanUp);

  const AFTER_EMPTY = {
    'has more': [(x) => x.result({ tools: [tool('b')] }), ['a', 'b']],
    'starts over': [(x) => x.result({ tools: [tool('a')], nextCursor: '' }), ['a']],
    'refuses it': [(x) => x.error(-32602, 'Invalid cursor'), ['a']],
  };
  for (const [what, [answer, expected]] of Object.entries(AFTER_EMPTY)) {
    it(`follow an empty cursor, where the server ${what}`, async () => {
      const on = onList((x, cursor) =>
        cursor === '' ? answer(x) : x.result({ tools: [tool('a')], nextCursor: '' }),
      );
      const { mcp } = await reach({ on });
      expect(await namesOf(mcp)).to.deep.equal(expected);
      expect(warningsOf(mcp)).to.deep.equal([]);
    });
  }

  it('are fetched again when used past their time, and not before or unasked', async () => {
    let name = 'old';
    const on = onList((x) =>
      x.result({ tools: [tool(name)], ttlMs: name === 'old' ? 30 : 60_000 }),
    );
    const { server, mcp } = await reach({ modern: true, on });
    name = 'new';
    await delay(100);
    expect(server.of('tools/list')).to.have.length(1);
    await until(async () => (await namesOf(mcp)).includes('new'));
    await mcp.callTool('new');
    expect(server.of('tools/list')).to.have.length(2);
  });

  it('are fetched again on refresh(), which reports a failure', async () => {
    const { server, mcp, s } = await reach();
    server.on = onList((x) => x.error(-32603, 'Not now'));
    expect((await failure(s.refresh())).message).to.include('Not now');
    [server.on, server.tools] = [undefined, [tool('new')]];
    await s.refresh();
    expect(await namesOf(mcp)).to.deep.equal(['new']);
  });

  it('are not called refreshed when the session is lost, but when the next has them', async () => {
    const { server, mcp, s } = await reach();
    server.sessions.clear();
    server.tools = [tool('new')];
    await Promise.all([s.refresh(), s.refresh()]);
    expect(await namesOf(mcp)).to.deep.equal(['new']);
  });

  it('cost few warnings, however many entries are bad', async () => {
    const { mcp } = await reach({ tools: [tool('t'), ...Array(50_000).fill(7)] });
    expect(await namesOf(mcp)).to.deep.equal(['t']);
    expect(warningsOf(mcp)).to.have.length(21);
  });

  it('take no new name once a server has used 100,000', () => {
    const warnings = [];
    const limit = limitNames((message) => warnings.push(message));
    limit(Array.from({ length: 99_999 }, (_, n) => ({ name: `t${n}` })));
    const named = (...names) => limit(names.map((name) => ({ name }))).map(({ name }) => name);
    expect(named('last', 'over', 't7')).to.deep.equal(['last', 't7']);
    expect(warnings).to.have.length(1);
  });
});
