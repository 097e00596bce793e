import { expect } from 'chai';
import { BehaviorSubject, defer } from 'rxjs';
import { createAsyncClient } from '../../src/index.js';
import { oauth } from '../../src/oauth/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { scripted } from '../support/scripted.js';
import { cleanUp, open } from '../support/servers.js';
import { at, CALL, eventsOf, names, now, outcome } from '../support/virtual.js';

describe('connections as an Observable', () => {
  afterEach(cleanUp);

  it('adds, restarts and removes only the entries that changed', () => {
    let removed;
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const [connectA, connectB] = [cold('-|'), cold('-|')];
      const a = fakeServer({ tools: { a: {} }, connect: connectA });
      const b = fakeServer({ tools: { b: {} }, connect: connectB });
      const connections = cold('1--2--3--4', {
        1: { a },
        2: { a: { ...a }, b },
        3: { a, b: { ...b, requestTimeoutMs: 9 } },
        4: { a },
      });
      const mcp = createAsyncClient({ connections });
      removed = eventsOf(mcp, 'connection-removed');
      at(12, () => mcp.close());
      expectObservable(names(mcp.tools$)).toBe('-a--b----a--|', { a: 'a', b: 'a b' });
      expectSubscriptions(connectA.subscriptions).toBe('^!');
      expectSubscriptions(connectB.subscriptions).toBe(['---^!', '------^!']);
      expectSubscriptions(connections.subscriptions).toBe('^-----------!');
    });
    expect(removed).to.deep.equal([{ type: 'connection-removed', connection: 'b' }]);
  });

  it('lets a call outlive the removal of its entry, and a tool object its return', () => {
    marbles(({ cold, expectObservable }) => {
      const s = fakeServer({ tools: { t: () => cold('---(r|)', CALL) } });
      const mcp = createAsyncClient({ connections: cold('1-0---1', { 1: { s }, 0: {} }) });
      let tool;
      at(1, () => ([tool] = now(mcp.tools$)));
      const call$ = outcome(defer(() => tool.invoke()));
      expectObservable(outcome(mcp.callTool('t'))).toBe('---(r|)');
      expectObservable(call$, '----^').toBe('----(e|)', { e: '!closed' });
      expectObservable(call$, '-------^').toBe('----------(r|)');
    });
  });

  it('fails a wrong entry alone, until it is put right', () => {
    marbles(({ cold, expectObservable }) => {
      const [a, b] = ['a', 'b'].map((name) => fakeServer({ tools: { [name]: {} } }));
      const maps = { 1: { a, b: { url: 7 } }, 2: { a, b: { url: 7 } }, 3: { a, b } };
      const mcp = createAsyncClient({ connections: cold('1-2-3', maps) });
      const warnings = eventsOf(mcp, 'warning');
      expectObservable(names(mcp.tools$)).toBe('1---2', { 1: 'a', 2: 'a b' });
      at(3, () => {
        const { state, error } = now(mcp.status$).b;
        expect([state, error.code, warnings.length]).to.deep.equal(['failed', 'config', 1]);
        expect(error.message).to.contain('connections.b.url: expected');
      });
    });
  });

  it('takes oauth() with equal options for no change', async () => {
    const server = await scripted();
    const storage = new Map();
    const mapWith = (more?) => {
      const authProvider = oauth({
        storage,
        key: 'ada',
        redirectUrl: 'http://127.0.0.1/back',
        ...more,
      });
      return { s: { url: server.url, authProvider } };
    };
    const connections = new BehaviorSubject(mapWith());
    const mcp = open({ connections });
    for (const more of [{}, {}, { key: 'bob' }, { key: 'bob', storage: new Map() }]) {
      connections.next(mapWith(more));
      await mcp.callTool('t');
    }
    expect(server.of('initialize')).to.have.length(3);
  });

  it('keeps the servers through a wrong map or a failing source, and passes on its warnings', () => {
    let warnings;
    marbles(({ cold, expectObservable }) => {
      const maps = cold(
        '1-2-#',
        { 1: { s: fakeServer({ tools: { t: {} } }) }, 2: { s: { url: 7 } } },
        new Error('gone'),
      );
      const mcp = createAsyncClient({
        connections: Object.assign(maps, { warnings$: cold('-w') }),
      });
      warnings = eventsOf(mcp, 'warning');
      expectObservable(names(mcp.tools$)).toBe('t');
    });
    expect(warnings.map(({ message }) => message).join('|')).to.match(
      /^w\|.*connections\.s\.url: expected.*\|.*gone$/s,
    );
  });
});
