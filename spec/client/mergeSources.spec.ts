import { expect } from 'chai';
import { filter, map, timer } from 'rxjs';
import {
  createAsyncClient,
  filterTools,
  mergeSources,
  noPrefix,
  requireApproval,
} from '../../src/index.js';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { of } from 'rxjs';
import { marbles } from '../support/marbles.js';
import { cleanUp, open } from '../support/servers.js';
import { at, names, now, outcome } from '../support/virtual.js';

const says = (text) => () => of(textResult(text));
const clientOf = (tools, options = {}, more = {}) =>
  createAsyncClient({ connections: { s: fakeServer({ tools, ...more }) }, ...options });

describe('mergeSources', () => {
  afterEach(cleanUp);

  it("is drained and closed with a call's own client, also while its view holds the call", () => {
    marbles(({ expectObservable }) => {
      const mcp = clientOf({ soon: {}, late: {} });
      const approval = requireApproval(({ tool }) =>
        timer(tool.name === 'soon' ? 3 : 9).pipe(map(() => true)),
      );
      const view = mergeSources(mergeSources(createAsyncClient(), mcp)).view(approval);
      at(1, () => mcp.close({ drainMs: 4 }));
      expectObservable(outcome(view.callTool('soon'))).toBe('---(s|)', { s: 'soon' });
      expectObservable(outcome(view.callTool('late'))).toBe('-----(e|)', { e: '!closed' });
      expectObservable(outcome(view.callTool('soon')), '--^').toBe('--(e|)', { e: '!closed' });
    });
  });

  it('has one record of a held call whose tool changes, and the error of one whose server goes', () => {
    marbles(({ cold, expectObservable }) => {
      const tools = cold('a-b', { a: { t: { description: 'a' } }, b: { t: { description: 'b' } } });
      const connections = cold('a------b', { a: { s: fakeServer({ tools }) }, b: {} });
      const operators = [requireApproval(() => timer(3).pipe(map(() => true)))];
      const mcp = createAsyncClient({ connections, operators });
      const all = mergeSources(mcp);
      expectObservable(outcome(all.callTool('t'))).toBe('-----(t|)');
      expectObservable(outcome(all.callTool('t')), '------^').toBe('-------(e|)', { e: '!closed' });
      const endings$ = mcp.calls$.pipe(map(({ outcome, code }) => code ?? outcome));
      expectObservable(endings$).toBe('-----r-c', { r: 'result', c: 'closed' });
    });
  });

  it('keeps the names of the earlier source, and never moves one', () => {
    marbles(({ cold, expectObservable }) => {
      const first = cold('a-b-c', {
        a: { x: says('1') },
        b: { x: says('1'), y: says('1') },
        c: {},
      });
      const second = { x: says('2'), y: says('2'), 'my-z': {} };
      const all = mergeSources(clientOf(first), clientOf(second, { prefixGenerator: noPrefix() }));
      expectObservable(names(all.tools$)).toBe('a-b-c', {
        a: 'x alt_1_x y my-z',
        b: 'x alt_1_y alt_1_x y my-z',
        c: 'alt_1_x y my-z',
      });
      expectObservable(outcome(all.callTool('x')), '---^').toBe('---(1|)');
      expectObservable(outcome(all.callTool('y')), '---^').toBe('---(2|)');
    });
  });

  it("has each call pass its own source's policies, and reports only its own calls, with distinct ids", () => {
    marbles(({ expectObservable }) => {
      const shared = clientOf({ a: {} });
      const all = mergeSources(
        shared,
        clientOf({ b: {} }, { operators: [requireApproval(() => false)] }),
      );
      at(1, () => shared.callTool('a').subscribe());
      expectObservable(outcome(all.callTool('a')), '--^').toBe('--(a|)');
      expectObservable(outcome(all.callTool('b')), '---^').toBe('---(e|)', { e: '!denied' });
      const ids$ = all.events$.pipe(
        filter(({ type }) => type === 'call-start'),
        map(({ callId }) => `${callId}`),
      );
      expectObservable(ids$).toBe('--12');
    });
  });

  it("has each call in one client's calls$, also one that reaches no source", () => {
    const records = [];
    marbles(() => {
      const [first, second] = [clientOf({ a: {} }), clientOf({ b: {} })];
      for (const [name, mcp] of Object.entries({ first, second }))
        mcp.calls$.subscribe(({ tool, outcome }) => records.push(`${name} ${tool} ${outcome}`));
      for (const name of 'abc') outcome(mergeSources(first, second).callTool(name)).subscribe();
    });
    expect(records).to.deep.equal(['first a result', 'second b result', 'first c error']);
  });

  it('judges a view of it at the moment of sending, and asks once more for a changed tool', () => {
    let asked = 0;
    marbles(({ cold, expectObservable }) => {
      const lists = { a: { t: {} }, b: { t: { title: 'b' } }, c: { t: { title: 'c' } } };
      const operators = [requireApproval(() => (asked++, cold('-----y', { y: true })))];
      const all = mergeSources(clientOf(cold('a-b-c', lists), { operators }));
      const view = all.view(filterTools((_, { title }) => title !== 'c'));
      expectObservable(outcome(view.callTool('t')), '-^').toBe('----(e|)', { e: '!unknown-tool' });
    });
    expect(asked).to.equal(2);
  });

  it('waits for a server on its first attempt, and shows all statuses', () => {
    marbles(({ expectObservable }) => {
      const slow = clientOf({ t: {} }, { startupWaitMs: 1 }, { connect: timer(4) });
      const shared = clientOf({});
      const all = mergeSources(shared, shared.view(), slow);
      expectObservable(outcome(all.callTool('t'))).toBe('----(t|)');
      expect(Object.keys(now(all.status$))).to.deep.equal(['s', 's_2']);
    });
  });

  it('has the facade of the first source, and refuses what is no source', async () => {
    const mcp = open({ connections: { s: fakeServer({ tools: { t: {} } }) } });
    expect(await mergeSources(mcp, mcp.async).tools()).to.have.length(2);
    expect(mergeSources(mcp.async, mcp)).to.have.property('tools$');
    for (const wrong of [[], [undefined], [mcp, Promise.resolve(mcp)]])
      expect(() => mergeSources(...wrong)).to.throw('clients or views');
  });
});
