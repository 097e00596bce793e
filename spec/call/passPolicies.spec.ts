import { expect } from 'chai';
import { combineLatest, concatMap, defer, delay, EMPTY, map, NEVER, of, timer } from 'rxjs';
import {
  createAsyncClient,
  filterTools,
  interceptCalls,
  limitConcurrency,
  localTool,
  mapTools,
  requireApproval,
  retryCalls,
  withTools,
} from '../../src/index.js';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, CALL, eventsOf, now, outcome } from '../support/virtual.js';

const VALUES = {
  u: '!unknown-tool',
  d: '!denied',
  c: '!closed',
  i: '!interrupted',
  t: 't',
  r: 'r',
};
const LISTS = { a: { t: { description: 'a' } }, b: { t: { description: 'b' } }, n: {} };
const onlyA = (_, { description }) => description === 'a';
const clientOf = (s, options = {}) => createAsyncClient({ connections: { s }, ...options });

describe('policy at the moment of sending', () => {
  const places = {
    'the client': (s, operators) => clientOf(s, { operators }),
    'a view': (s, operators) => clientOf(s).view(...operators),
    'a view of a view': (s, [first, ...rest]) =>
      clientOf(s)
        .view(first)
        .view(...rest),
  };

  for (const [place, make] of Object.entries(places)) {
    describe(`in ${place}`, () => {
      it('withdraws the approval of a tool that a filter removes, and sends nothing', () => {
        let s;
        marbles(({ cold, expectObservable, expectSubscriptions }) => {
          const answer$ = cold('-----y', { y: true });
          s = fakeServer({ tools: cold('a--b', LISTS) });
          const source = make(s, [filterTools(onlyA), requireApproval(() => answer$)]);
          expectObservable(outcome(source.callTool('t')), '-^').toBe('---(u|)', VALUES);
          expectSubscriptions(answer$.subscriptions).toBe('-^-!');
        });
        expect(s.calls).to.deep.equal([]);
      });

      it('asks again when the definition changes, under the same call id', () => {
        const asked = [];
        marbles(({ cold, expectObservable, expectSubscriptions }) => {
          const answer$ = cold('-----y', { y: true });
          const ask = ({ tool, callId }) => (
            asked.push([tool.definition.description, callId]),
            answer$
          );
          const source = make(fakeServer({ tools: cold('a--b', LISTS) }), [requireApproval(ask)]);
          expectObservable(outcome(source.callTool('t')), '-^').toBe('--------(t|)');
          expectSubscriptions(answer$.subscriptions).toBe(['-^-!', '---^----!']);
        });
        expect(asked).to.deep.equal([
          ['a', 1],
          ['b', 1],
        ]);
      });

      it('fails a queued call whose tool leaves, and lets the one that was sent finish', () => {
        marbles(({ cold, expectObservable }) => {
          const run = () => cold('-----(r|)', CALL);
          const s = fakeServer({ tools: cold('a--n', { a: { t: run }, n: {} }) });
          const call$ = outcome(make(s, [limitConcurrency(1)]).callTool('t'));
          expectObservable(call$, '-^').toBe('------(r|)');
          expectObservable(call$, '--^').toBe('---(u|)', VALUES);
        });
      });
    });
  }

  it('never sends a call again because its definition changed while it ran', () => {
    let s;
    marbles(({ cold, expectObservable }) => {
      const run = () => cold('-----(r|)', CALL);
      s = fakeServer({ tools: cold('a--b', { a: { t: { run } }, b: { t: { run, title: 'b' } } }) });
      const late = mapTools((tool) => ({
        ...tool,
        invoke: (...call) => timer(1).pipe(concatMap(() => tool.invoke(...call))),
      }));
      const mcp = clientOf(s);
      expectObservable(outcome(mcp.callTool('t')), '--^').toBe('-------(r|)');
      expectObservable(outcome(mcp.view(late).callTool('t')), '-^').toBe('-------(r|)');
    });
    expect(s.calls).to.have.length(2);
  });

  it('refuses a call whose options an operator has dropped, at once or later', () => {
    const s = fakeServer({ tools: { t: {} } });
    marbles(({ expectObservable }) => {
      const drops = mapTools((tool) => ({ ...tool, invoke: (args) => tool.invoke(args) }));
      const goesAround = interceptCalls(({ tool }) =>
        timer(1).pipe(concatMap(() => tool.invoke())),
      );
      const mcp = clientOf(s);
      expectObservable(outcome(mcp.view(drops).callTool('t'))).toBe('(e|)', { e: '!config' });
      expectObservable(outcome(mcp.view(goesAround).callTool('t'))).toBe('-(e|)', { e: '!config' });
    });
    expect(s.calls).to.deep.equal([]);
  });

  it("judges a call that an operator of the user's own has delayed", () => {
    marbles(({ cold, expectObservable }) => {
      const s = fakeServer({ tools: { t: {} } });
      const allowed$ = cold('y--n', { y: true, n: false });
      const toggle = (tools$) =>
        combineLatest([tools$, allowed$]).pipe(map(([tools, on]) => (on ? tools : [])));
      const late = mapTools((tool) => ({
        ...tool,
        invoke: (...call) => timer(4).pipe(concatMap(() => tool.invoke(...call))),
      }));
      const mcp = clientOf(s, { operators: [toggle, late] });
      expectObservable(outcome(mcp.callTool('t')), '-^').toBe('-----(u|)', VALUES);
    });
  });

  it('judges a call that has waited for a reconnect by the new list', () => {
    let s;
    marbles(({ cold, expectObservable }) => {
      const reconnect = { initialDelayMs: 5 };
      s = fakeServer({ tools: cold('a--b', LISTS), crashes: cold('-x'), reconnect });
      const mcp = clientOf(s, { toolFilter: onlyA });
      expectObservable(outcome(mcp.callTool('t')), '--^').toBe('------(u|)', VALUES);
    });
    expect(s.calls).to.deep.equal([]);
  });

  it('waits for an operator that is slow to pass a changed tool on', () => {
    marbles(({ cold, expectObservable }) => {
      const s = fakeServer({ tools: cold('a----b', LISTS) });
      const mcp = clientOf(s, { operators: [delay(3), filterTools(onlyA)] });
      expectObservable(outcome(mcp.callTool('t')), '------^').toBe('--------(u|)', VALUES);
    });
  });

  it('does not retry a tool that has left, or that is no longer safe to repeat', () => {
    const readOnly = { annotations: { readOnlyHint: true }, run: () => EMPTY };
    for (const [later, end] of [
      [{}, 'u'],
      [{ t: { run: () => EMPTY } }, 'i'],
    ]) {
      let s;
      marbles(({ cold, expectObservable }) => {
        s = fakeServer({ tools: cold('a--b', { a: { t: readOnly }, b: later }) });
        const mcp = clientOf(s, { operators: [retryCalls({ firstDelayMs: 5 })] });
        expectObservable(outcome(mcp.callTool('t')), '-^').toBe(`------(${end}|)`, VALUES);
      });
      expect(s.calls).to.have.length(1);
    }
  });

  it("fails with the connection's error where that is why the tool left", () => {
    marbles(({ cold, expectObservable }) => {
      const operators = [requireApproval(() => NEVER)];
      const crashing = fakeServer({ tools: { t: {} }, crashes: cold('--x'), reconnect: false });
      const connections = cold('a--n', { a: { s: fakeServer({ tools: { t: {} } }) }, n: {} });
      const [failed, removed] = [{ s: crashing }, connections].map((each) =>
        outcome(createAsyncClient({ connections: each, operators }).callTool('t')),
      );
      expectObservable(failed, '-^').toBe('--(e|)', { e: '!connect' });
      expectObservable(removed, '-^').toBe('---(c|)', VALUES);
    });
  });

  it('has an older tool object call the tool that is listed now', () => {
    marbles(({ cold, expectObservable }) => {
      const operators = [requireApproval(({ tool }) => onlyA(0, tool.definition))];
      const mcp = clientOf(fakeServer({ tools: cold('a--b--n', LISTS) }), { operators });
      let old;
      at(1, () => ([old] = now(mcp.tools$)));
      const call$ = outcome(defer(() => old.invoke()));
      expectObservable(call$, '--^').toBe('--(t|)');
      expectObservable(call$, '----^').toBe('----(d|)', VALUES);
      expectObservable(call$, '-------^').toBe('-------(u|)', VALUES);
    });
  });

  it('holds for a local tool too', () => {
    let runs = 0;
    marbles(({ cold, expectObservable }) => {
      const local = withTools(localTool({ name: 'l', run: () => ++runs }));
      const gone = (tools$) =>
        combineLatest([tools$, cold('0--1')]).pipe(map(([tools, n]) => tools.slice(Number(n))));
      const ask = requireApproval(() => cold('-----y', { y: true }));
      const mcp = createAsyncClient({ operators: [local, gone, ask] });
      expectObservable(outcome(mcp.callTool('l')), '-^').toBe('---(u|)', VALUES);
    });
    expect(runs).to.equal(0);
  });

  it('keeps the call id where an interceptor gives next() new options', () => {
    const ids = [];
    let starts;
    marbles(() => {
      const spy = interceptCalls((call, next) => (ids.push(call.callId), next()));
      const bare = interceptCalls(({ tool, args }, next) => next({ tool, args, options: {} }));
      const mcp = clientOf(fakeServer({ tools: { t: {} } }), { operators: [spy, bare, spy] });
      starts = eventsOf(mcp, 'call-start');
      mcp.callTool('t').subscribe();
      mcp.callTool('t').subscribe();
    });
    expect(ids).to.deep.equal([1, 1, 2, 2]);
    expect(starts.map(({ callId }) => callId)).to.deep.equal([1, 2]);
  });

  it('keeps the call out of the JSON of the options', () => {
    marbles(() => {
      const asKey = interceptCalls(({ options }) => of(textResult(JSON.stringify(options))));
      const view = clientOf(fakeServer({ tools: { t: {} } })).view(asKey);
      expect(now(outcome(view.callTool('t', {}, { timeoutMs: 5 })))).to.equal('{"timeoutMs":5}');
    });
  });
});
