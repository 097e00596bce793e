import { expect } from 'chai';
import { of, toArray } from 'rxjs';
import {
  createAsyncClient,
  filterTools,
  interceptCalls,
  limitConcurrency,
} from '../../src/index.js';
import { localTool, mapTools, prefixTools, serverPrefix, withTools } from '../../src/index.js';
import { fakeServer, fakeTool } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { CALL, eventsOf, names, now, outcome } from '../support/virtual.js';
import { resultOf, through } from './policyKit.js';

const [a, b] = ['a', 'b'].map((name) => fakeTool(name));

describe('mapTools', () => {
  it('replaces or drops each tool, keeps identities, and does not repeat an unchanged list', () => {
    const upper = mapTools((tool) => (tool === b ? undefined : { ...tool, name: 'A' }));
    marbles(({ cold, expectObservable }) => {
      const lists$ = cold('1-2-3|', { 1: [a], 2: [a, b], 3: [b] });
      expectObservable(names(lists$.pipe(upper))).toBe('A---n|', { A: 'A', n: '' });
    });
    const [first, second] = [[a], [b, a]].map((tools) => through(upper, ...tools));
    expect(first[0]).to.equal(second[0]);
    expect(Object.isFrozen(first)).to.equal(true);
  });

  it('fails closed for a mapper that throws, is async or gives no tool', () => {
    for (const mapper of [() => expect.fail(), async () => expect.fail(), () => true, () => null])
      expect(through(mapTools(mapper), a)).to.deep.equal([]);
  });

  it('warns once for each tool and text, also of a local tool', () => {
    let warnings;
    marbles(({ cold }) => {
      const tools = cold('1-2', { 1: { a: {} }, 2: { a: {}, b: {} } });
      const grumble = mapTools(({ name }, { warn }) => void warn(`No ${name}`));
      const operators = [withTools(localTool({ name: 'l', run: () => 1 })), grumble];
      const mcp = createAsyncClient({ connections: { s: fakeServer({ tools }) }, operators });
      warnings = eventsOf(mcp, 'warning');
    });
    const shown = warnings.map(({ connection, message }) => `${connection}: ${message}`);
    expect(shown).to.deep.equal(['s: No a', '*: No l', 's: No b']);
  });
});

describe('the operators on mapTools', () => {
  it('admit nothing for a filter that gives an Observable or a thenable', () => {
    for (const verdict of [of(true), { then: () => undefined }])
      expect(
        through(
          filterTools(() => verdict),
          a,
        ),
      ).to.deep.equal([]);
  });

  it('take an async interceptor', async () => {
    const [tool] = through(
      interceptCalls(async (_, next) => next()),
      a,
    );
    expect((await resultOf(tool.invoke())).content[0].text).to.equal('a');
  });

  it('go on with a queue after a call that throws', () => {
    marbles(({ cold, expectObservable }) => {
      const invoke = ({ bad }) => (bad ? expect.fail('bad') : cold('--(r|)', CALL));
      const [tool] = through(limitConcurrency(1), { ...a, invoke });
      expectObservable(outcome(tool.invoke({}))).toBe('--(r|)');
      expectObservable(outcome(tool.invoke({ bad: true }))).toBe('--(e|)', { e: '!bad' });
      expectObservable(outcome(tool.invoke({}))).toBe('----(r|)');
    });
  });

  it("give a digest to each of serverPrefix()'s lookalikes, for as long as both are listed", () => {
    const [dashed, plain] = ['get-user', 'get_user'].map((name) => fakeTool(name));
    const named = (...lists) =>
      now(names(of(...lists).pipe(prefixTools(serverPrefix()))).pipe(toArray()));
    const [first, both, last] = named([dashed], [plain, dashed], [plain]);
    expect([first, last]).to.deep.equal(['fake_get_user', 'fake_get_user']);
    expect(both).to.match(/^fake_get_user_(\w{8}) fake_get_user_(?!\1)\w{8}$/);
  });
});
