import { expect } from 'chai';
import { map, NEVER, take, timer } from 'rxjs';
import { createAsyncClient, filterTools, noPrefix } from '../../src/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, eventsOf, names, now, states, timeline } from '../support/virtual.js';

const server = (connectMs, ...tools) =>
  fakeServer({
    tools: Object.fromEntries(tools.map((name) => [name, {}])),
    connect: connectMs ? timer(connectMs) : undefined,
  });

describe('the catalog', () => {
  it('comes first when all servers are ready, named in config order', () => {
    marbles(({ expectObservable }) => {
      const mcp = createAsyncClient({
        connections: { slow: server(5, 't'), quick: server(2, 't') },
      });
      const owners$ = mcp.tools$.pipe(
        map((tools) => tools.map(({ name, connection }) => `${connection.name}:${name}`)),
      );
      expectObservable(owners$).toBe('-----a', { a: ['slow:t', 'quick:alt_1_t'] });
      expectObservable(names(mcp.discoveredTools$)).toBe('-----a', { a: 't t' });
    });
  });

  it('does not wait for a server that has failed once, nor past startupWaitMs', () => {
    marbles(({ cold, expectObservable }) => {
      const failing = createAsyncClient({
        connections: { a: server(1, 'a'), b: fakeServer({ connect: cold('---#') }) },
      });
      const slow = createAsyncClient({
        connections: { a: server(1, 'a'), b: server(8, 'b') },
        startupWaitMs: 4,
      });
      expectObservable(names(failing.tools$)).toBe('---a');
      expectObservable(names(slow.tools$)).toBe('   ----a---b', { a: 'a', b: 'a b' });
    });
  });

  it("has a late server's tools by the time that it shows as ready", () => {
    let seen;
    marbles(() => {
      const mcp = createAsyncClient({ connections: { a: server(5, 'a') }, startupWaitMs: 1 });
      mcp.status$.subscribe(({ a }) => a.state === 'ready' && (seen = now(names(mcp.tools$))));
    });
    expect(seen).to.equal('a');
  });

  it('follows a list, keeps unchanged tools, replays, and completes on close', () => {
    const lists = [];
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const tools = cold('a-a-b', { a: { a: {} }, b: { a: {}, b: {} } });
      const mcp = createAsyncClient({ connections: { s: fakeServer({ tools }) } });
      mcp.tools$.subscribe((list) => lists.push(list));
      at(8, () => mcp.close());
      expectObservable(names(mcp.tools$)).toBe('          a---b---|', { a: 'a', b: 'a b' });
      expectObservable(names(mcp.tools$), '------^').toBe('------b-|', { b: 'a b' });
      expectSubscriptions(tools.subscriptions).toBe('     ^-------!');
    });
    expect(lists[1][0]).to.equal(lists[0][0]);
    expect(lists.every(Object.isFrozen)).to.equal(true);
  });

  it('filters before naming, and runs operators after', () => {
    marbles(() => {
      const seen = [];
      const mcp = createAsyncClient({
        connections: { a: server(0, 't'), b: server(0, 't'), c: server(0, 't') },
        toolFilter: ({ name }) => name !== 'a',
        operators: [map((tools) => (seen.push(...tools.map(({ name }) => name)), tools))],
      });
      expect(seen).to.deep.equal(['t', 'alt_1_t']);
      expect(now(mcp.discoveredTools$)).to.have.length(3);
    });
  });

  it('warns of a filter that throws, as an event and in the status', () => {
    let [mcp, warnings] = [];
    marbles(() => {
      mcp = createAsyncClient({
        connections: { s: server(0, 'a', 'b') },
        toolFilter: (_, { name }) => name === 'a' || expect.fail('oops'),
      });
      warnings = eventsOf(mcp, 'warning');
    });
    const message = 'Tool "b" is left out, because the filter threw: oops';
    expect(warnings).to.deep.equal([{ type: 'warning', connection: 's', message }]);
    expect(now(mcp.status$).s.warnings).to.deep.equal([message]);
    expect(now(names(mcp.tools$))).to.equal('a');
  });

  it('empties when an operator errors, and tries again at the next discovery', () => {
    let warnings;
    marbles(({ cold, expectObservable }) => {
      const tools = cold('a-x-y-b', {
        a: { a: {} },
        x: { bad: {} },
        y: { bad: {}, c: {} },
        b: { b: {} },
      });
      const operators = [map((list) => (list[0].name === 'bad' ? expect.fail('oops') : list))];
      const mcp = createAsyncClient({ connections: { s: fakeServer({ tools }) }, operators });
      warnings = eventsOf(mcp, 'warning');
      expectObservable(names(mcp.tools$)).toBe('a-e---b', { a: 'a', e: '', b: 'b' });
    });
    expect(
      warnings.map(({ connection, message }) => `${connection} ${message.slice(-4)}`),
    ).to.deep.equal(['* oops', '* oops']);
  });

  it('outlives an operator that completes', () => {
    marbles(({ expectObservable }) => {
      expectObservable(
        names(
          createAsyncClient({ connections: { s: server(0, 'a') }, operators: [take(1)] }).tools$,
        ),
      ).toBe('a');
    });
  });

  it('errors on a duplicate in the first catalog, and only warns of a later one', () => {
    let [first, later, warnings] = [];
    marbles(() => {
      const options = { prefixGenerator: noPrefix(), startupWaitMs: 2 };
      first = timeline(
        createAsyncClient({ connections: { a: server(0, 't'), b: server(1, 't') }, ...options })
          .tools$,
      );
      const mcp = createAsyncClient({
        connections: { a: server(5, 't', 'u'), b: server(1, 't') },
        ...options,
      });
      later = timeline(
        mcp.tools$.pipe(
          map((tools) => tools.map(({ name, connection }) => connection.name + name)),
        ),
      );
      warnings = eventsOf(mcp, 'warning');
    });
    expect(first).to.deep.equal(['1 #duplicate-tool']);
    expect(later).to.deep.equal(['2 bt', '5 au,bt']);
    expect(warnings).to.have.length(1);
  });

  it('treats __proto__ as an ordinary name', () => {
    marbles(() => {
      const mcp = createAsyncClient({
        connections: { ['__proto__']: server(0, '__proto__', 'constructor') },
      });
      expect(Object.keys(now(mcp.status$))).to.deep.equal(['__proto__']);
      expect(now(mcp.callTool('__proto__')).content[0].text).to.equal('__proto__');
    });
  });

  it('honours includeTools and excludeTools', () => {
    marbles(() => {
      const s = { ...server(0, 'a', 'b', 'c'), includeTools: ['a', 'b'], excludeTools: ['b'] };
      expect(now(names(createAsyncClient({ connections: { s } }).tools$))).to.equal('a');
    });
  });

  it('warns once of an included or excluded name that matches no tool', () => {
    let warnings;
    marbles(({ cold }) => {
      const tools = cold('a-b', { a: { 'delete-all': {} }, b: { 'delete-all': {}, more: {} } });
      const s = fakeServer({
        tools,
        includeTools: ['delete-all', 'x'],
        excludeTools: ['deleteAll'],
      });
      warnings = eventsOf(createAsyncClient({ connections: { s } }), 'warning');
    });
    expect(warnings.map(({ message }) => message.split(',')[0])).to.deep.equal([
      'includeTools has "x"',
      'excludeTools has "deleteAll"',
    ]);
  });

  it('is empty, with no connection, when not enabled', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const connect = cold('|');
      const mcp = createAsyncClient({
        connections: { s: fakeServer({ connect }) },
        enabled: false,
      });
      expectObservable(mcp.tools$).toBe('e', { e: [] });
      expectObservable(mcp.status$).toBe('e', { e: {} });
      expectSubscriptions(connect.subscriptions).toBe([]);
    });
  });

  it('connects on first use when not initialized', () => {
    marbles(({ expectObservable }) => {
      const mcp = createAsyncClient({ connections: { s: server(2, 'a') }, initialized: false });
      expectObservable(states(mcp, 's')).toBe('i---c-r', {
        i: 'idle',
        c: 'connecting',
        r: 'ready',
      });
      expectObservable(names(mcp.view(filterTools(() => true)).tools$), '----^').toBe('------a');
    });
  });

  it('is empty after startupWaitMs if live connections never come', () => {
    marbles(({ expectObservable }) => {
      expectObservable(createAsyncClient({ connections: NEVER, startupWaitMs: 3 }).tools$).toBe(
        '---e',
        { e: [] },
      );
    });
  });
});
