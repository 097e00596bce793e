import { concatMap, map, NEVER, of, timer } from 'rxjs';
import { createAsyncClient, onElicitation } from '../../src/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { CALL, outcome } from '../support/virtual.js';

const VALUES = { p: 'p', r: 'r', e: '!timeout' };
const QUESTION = { message: '?', requestedSchema: { type: 'object', properties: {} } };

function check(options, reply, expected, subscription, callOptions?) {
  marbles(({ cold, expectObservable, expectSubscriptions }) => {
    const reply$ = cold(reply, CALL);
    const mcp = createAsyncClient({
      connections: { s: fakeServer({ tools: { t: () => reply$ } }) },
      ...options,
    });
    expectObservable(outcome(mcp.streamTool('t', {}, callOptions))).toBe(expected, VALUES);
    expectSubscriptions(reply$.subscriptions).toBe(subscription);
  });
}

describe('deadlines', () => {
  it('cancels a silent call after 20 s', () => check({}, '-', '20s (e|)', '^ 19999ms !'));

  it('restarts at each progress', () =>
    check({ requestTimeoutMs: 4 }, '---p--p', '---p--p---(e|)', '^---------!'));

  it('caps a call that keeps making progress', () =>
    check({ requestTimeoutMs: 4, maxCallMs: 7 }, '---p--p--p', '---p--p(e|)', '^------!'));

  it("takes a call's own timeoutMs", () =>
    check({ requestTimeoutMs: 2 }, '-----(r|)', '-----(r|)', '^----!', { timeoutMs: 6 }));

  it('takes Infinity for no deadline', () =>
    check(
      { requestTimeoutMs: Infinity, maxCallMs: Infinity },
      '100m (r|)',
      '100m (r|)',
      '^ 5999999ms !',
    ));

  it('runs from subscription while the server reconnects, and never sends a call that has timed out', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const reply$ = cold('(r|)', CALL);
      const s = fakeServer({
        tools: { t: () => reply$ },
        crashes: cold('-x'),
        requestTimeoutMs: 5,
      });
      expectObservable(
        outcome(createAsyncClient({ connections: { s } }).callTool('t')),
        '--^',
      ).toBe('-------(e|)', VALUES);
      expectSubscriptions(reply$.subscriptions).toBe([]);
    });
  });

  it("counts the wait for the first catalog against a call's own timeoutMs", () => {
    marbles(({ expectObservable }) => {
      const mcp = createAsyncClient({
        connections: { s: fakeServer({ tools: { t: () => NEVER }, connect: timer(4) }) },
      });
      expectObservable(outcome(mcp.callTool('t', {}, { timeoutMs: 2 }))).toBe('--(e|)', VALUES);
      expectObservable(outcome(mcp.callTool('t', {}, { timeoutMs: 6 }))).toBe('------(e|)', VALUES);
    });
  });

  it("does not let a hanging server use up another's deadline", () => {
    marbles(({ cold, expectObservable }) => {
      const connections = {
        hangs: fakeServer({ connect: NEVER }),
        s: fakeServer({ tools: { t: () => cold('-(r|)', CALL) } }),
      };
      expectObservable(
        outcome(createAsyncClient({ connections, requestTimeoutMs: 4 }).callTool('t')),
      ).toBe('-----(r|)');
    });
  });

  describe('while a handler answers', () => {
    const run = (thinking$, afterwards$, options, expected) =>
      marbles(({ expectObservable }) => {
        const s = fakeServer({
          tools: {
            t: () =>
              timer(2).pipe(
                concatMap(() => s.elicit(QUESTION)),
                concatMap(() => afterwards$),
              ),
          },
        });
        const handlers = [onElicitation(() => thinking$.pipe(map(() => ({ action: 'decline' }))))];
        const mcp = createAsyncClient({
          connections: { s },
          handlers,
          requestTimeoutMs: 5,
          ...options,
        });
        expectObservable(outcome(mcp.callTool('t'))).toBe(expected, VALUES);
      });

    it('stands still', () => run(timer(100), of(CALL.r), {}, '102ms (r|)'));
    it('goes on with what was left', () => run(timer(100), NEVER, {}, '105ms (e|)'));
    it('does not count towards maxCallMs either', () => run(NEVER, NEVER, { maxCallMs: 50 }, ''));
  });
});
