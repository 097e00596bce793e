import { expect } from 'chai';
import { asyncScheduler, EMPTY, map, NEVER, of, throwError, timer } from 'rxjs';
import { reconnectDelayMs, DEFAULT_RECONNECT } from '../../src/connection/reconnectPolicy.js';
import { createAsyncClient, McpClientError } from '../../src/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, CALL, names, now, outcome, states, timeline } from '../support/virtual.js';

const STATES = { c: 'connecting', r: 'ready', a: 'reconnecting', f: 'failed', z: 'closed' };
const clientOf = (server, options = {}) =>
  createAsyncClient({ connections: { s: server }, ...options });

describe('reconnecting', () => {
  it('doubles each wait up to the cap, then fails', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const connect = cold('-#');
      const mcp = clientOf(fakeServer({ connect }), {
        reconnect: { initialDelayMs: 2, maxDelayMs: 5, maxAttempts: 3 },
      });
      expectObservable(states(mcp, 's')).toBe('c--------------f', STATES);
      expectObservable(mcp.status$.pipe(map(({ s }) => s.attempt))).toBe(
        '01--2----3-----4',
        [0, 1, 2, 3, 4],
      );
      expectSubscriptions(connect.subscriptions).toBe([
        '^!',
        '---^!',
        '--------^!',
        '--------------^!',
      ]);
    });
  });

  it('has no end by default, and takes up to a quarter off each wait', () => {
    expect(DEFAULT_RECONNECT.maxAttempts).to.equal(Infinity);
    const waits = Array.from({ length: 50 }, () => reconnectDelayMs(DEFAULT_RECONNECT, 5000));
    expect(Math.min(...waits)).to.be.at.least(7500);
    expect(Math.max(...waits)).to.be.at.most(10_000);
    expect(new Set(waits).size).to.be.above(1);
  });

  it('keeps backing off in a crash loop, and starts afresh after a stable time', () => {
    const connects = [];
    marbles(({ cold }) => {
      const connect = () => (connects.push(asyncScheduler.now()), EMPTY);
      clientOf(fakeServer({ connect, crashes: cold('1s x 999ms x 999ms x 59999ms x') }));
    });
    expect(connects).to.deep.equal([0, 1250, 2500, 4000, 63_250]);
  });

  it('keeps the tools listed meanwhile, and has calls wait, also through an older tool object', () => {
    marbles(({ cold, expectObservable }) => {
      const server = fakeServer({
        tools: { t: () => of(CALL.r) },
        crashes: cold('--x'),
        reconnect: { initialDelayMs: 5 },
      });
      const mcp = clientOf(server);
      const [tool] = now(mcp.tools$);
      expectObservable(states(mcp, 's')).toBe('   r-a----r', STATES);
      expectObservable(names(mcp.tools$)).toBe(' t');
      expectObservable(outcome(mcp.callTool('t')), '---^').toBe('-------(r|)');
      expectObservable(outcome(tool.invoke()), '--------^').toBe('--------(r|)');
    });
  });

  it('fails a call in flight at once, and does not repeat it', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const reply$ = cold('-p-----(r|)', CALL);
      const mcp = clientOf(fakeServer({ tools: { t: () => reply$ }, crashes: cold('---x') }));
      expectObservable(outcome(mcp.streamTool('t'))).toBe('-p-(e|)', { p: 'p', e: '!interrupted' });
      expectSubscriptions(reply$.subscriptions).toBe('^--!');
    });
  });

  it('with reconnect: false, fails and drops the tools until reconnect()', () => {
    marbles(({ cold, expectObservable }) => {
      const mcp = clientOf(
        fakeServer({ tools: { t: {} }, connect: timer(1), crashes: cold('---x') }),
        { reconnect: false },
      );
      at(6, () => mcp.connection('s').reconnect());
      expectObservable(states(mcp, 's')).toBe('  cr-f--cr', STATES);
      expectObservable(names(mcp.tools$)).toBe('-t-e---t', { t: 't', e: '' });
    });
  });

  it('does not repeat a refused credential', () => {
    let attempts = 0;
    let mcp;
    marbles(() => {
      mcp = clientOf(
        fakeServer({
          connect: () => (attempts++, throwError(() => new McpClientError('unauthorized', 'no'))),
        }),
      );
    });
    expect(attempts).to.equal(1);
    expect(now(mcp.status$).s).to.deep.include({ state: 'failed', attempt: 1 });
    expect(now(mcp.status$).s.error.code).to.equal('unauthorized');
  });

  it('gives a handshake requestTimeoutMs, then drops it and tries again', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const hanging$ = cold('-');
      const server = fakeServer({
        connect: (attempt) => (attempt === 1 ? hanging$ : EMPTY),
        reconnect: { initialDelayMs: 2 },
      });
      const mcp = clientOf(server, { requestTimeoutMs: 4 });
      const codes$ = mcp.status$.pipe(map(({ s }) => s.error?.code ?? s.state));
      expectObservable(codes$).toBe('c---t-r', { ...STATES, t: 'timeout' });
      expectSubscriptions(hanging$.subscriptions).toBe('^---!');
    });
  });

  it('reports the outcome of reconnect(), and lets a call on the replaced session finish', () => {
    let lines;
    marbles(({ cold, expectObservable }) => {
      const mcp = clientOf(
        fakeServer({
          tools: { t: () => cold('------(r|)', CALL) },
          connect: (n) => (n > 1 ? timer(2) : EMPTY),
        }),
      );
      at(1, () => (lines = timeline(mcp.connection('s').reconnect())));
      expectObservable(outcome(mcp.callTool('t'))).toBe('------(r|)');
    });
    expect(lines).to.deep.equal(['3 undefined', '3 |']);
  });

  it('shows all subscribers one order of states when one of them reconnects', () => {
    let lines;
    marbles(({ cold }) => {
      const mcp = clientOf(fakeServer({ crashes: cold('-x'), reconnect: false }));
      states(mcp, 's').subscribe((state) => state === 'failed' && mcp.connection('s').reconnect());
      lines = timeline(states(mcp, 's'));
    });
    expect(lines).to.deep.equal(['0 ready', '1 failed', '1 connecting', '1 ready']);
  });

  it('stops a handshake and a backoff at close()', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const [hanging$, failing$] = [cold('-'), cold('-#')];
      const mcp = createAsyncClient({
        connections: {
          a: fakeServer({ connect: hanging$ }),
          b: fakeServer({ connect: failing$ }),
          c: fakeServer({ connect: NEVER }),
        },
      });
      at(3, () => mcp.close());
      expectObservable(states(mcp, 'a')).toBe('c--(z|)', STATES);
      expectSubscriptions(hanging$.subscriptions).toBe('^--!');
      expectSubscriptions(failing$.subscriptions).toBe('^!');
    });
  });
});
