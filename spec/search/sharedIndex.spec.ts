import { expect } from 'chai';
import { createSyncClient, filterTools, mapTools, mergeSources } from '../../src/index.js';
import { createToolRanker, toolSearch } from '../../src/search/index.js';
import { fakeServer } from '../../src/testing/index.js';

const clientWith = (name, descriptions) => {
  const tools = Object.entries(descriptions).map(([tool, description]) => [tool, { description }]);
  return createSyncClient({
    connections: { [name]: fakeServer({ tools: Object.fromEntries(tools) }) },
  });
};

async function search(source, query) {
  const { structuredContent } = await toolSearch(source).callTool('search_tools', { query });
  return structuredContent.tools.map(({ name }) => name);
}

describe('searches that have the tools of one client', () => {
  let shared;
  beforeEach(() => {
    shared = clientWith('office', {
      mail: 'Sends a letter',
      pay: 'Sends the payroll',
      wiki: 'Finds a page',
    });
  });

  it("find no other user's tools, by a word or by its start", async () => {
    const [ada, bob] = [{ note: 'Reads a diagnosis' }, { note: 'Reads a recipe' }].map((tools) =>
      mergeSources(shared, clientWith('mine', tools)),
    );
    expect(await search(ada, 'diagnosis')).to.deep.equal(['note']);
    for (const query of ['diagnosis', 'diag']) expect(await search(bob, query)).to.deep.equal([]);
  });

  it('each see only what their own view shows', async () => {
    const hiding = shared.view(filterTools((_connection, { name }) => name !== 'pay'));
    const saying = (description) =>
      shared.view(
        mapTools((tool) => ({ ...tool, definition: { ...tool.definition, description } })),
      );
    expect(await search(shared, 'payroll')).to.deep.equal(['pay']);
    expect(await search(hiding, 'payroll')).to.deep.equal([]);
    // More views than one table takes.
    for (const word of 'apple pear plum fig lime kiwi'.split(' ')) {
      expect(await search(saying(word), word)).to.have.length(3);
      expect(await search(shared, word)).to.deep.equal([]);
    }
  });

  it('rank as they would with an index of their own', async () => {
    await search(shared, 'letter');
    const mine = clientWith('mine', { send: 'Sends a page', write: 'Writes a letter or a page' });
    const tools = (await mergeSources(shared, mine).tools()).filter(({ name }) => name !== 'pay');
    // A copy of a connection belongs to no client.
    const apart = tools.map((tool) => ({ ...tool, connection: { ...tool.connection } }));
    for (const query of ['send a page', 'letter', 'let', 'payroll page']) {
      const [one, other] = [tools, apart].map((list) =>
        createToolRanker()(query, list).map(({ name }) => name),
      );
      expect(one).to.deep.equal(other).and.have.length.above(0);
    }
  });
});
