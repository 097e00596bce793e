import { expect } from 'chai';
import { NEVER } from 'rxjs';
import { createAsyncClient, prefixTools, requireApproval, serverPrefix } from '../../src/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, CALL, eventsOf, outcome, states } from '../support/virtual.js';

describe('calls$', () => {
  it('has one record for each call that ended, in any view, refused ones included', () => {
    marbles(({ cold, expectObservable }) => {
      const s = fakeServer({ tools: { t: () => cold('--(r|)', CALL) } });
      const mcp = createAsyncClient({ connections: { s } });
      const view = mcp.view(
        prefixTools(serverPrefix()),
        requireApproval(() => false),
      );
      const context = { user: 'ann', exchange: { token: 'hush' } };
      at(1, () => mcp.callTool('t', { n: 1 }, { context }).subscribe());
      at(5, () => outcome(view.callTool('s_t')).subscribe());
      at(6, () => outcome(mcp.callTool('none')).subscribe());
      at(7, () => mcp.callTool('t').subscribe().unsubscribe());
      at(9, () => mcp.close());
      const brief = { args: {}, context: undefined, durationMs: 0, ran: 'no' };
      expectObservable(mcp.calls$).toBe('---a-bcd-|', {
        a: {
          callId: 1,
          tool: 't',
          connection: 's',
          args: { n: 1 },
          context: { user: 'ann' },
          outcome: 'result',
          startedAt: 1,
          durationMs: 2,
        },
        b: {
          ...brief,
          tool: 's_t',
          connection: 's',
          outcome: 'error',
          code: 'denied',
          callId: 2,
          message: 'Tool "s_t" was not called, because the call was not approved.',
          startedAt: 5,
        },
        c: {
          ...brief,
          tool: 'none',
          outcome: 'error',
          code: 'unknown-tool',
          startedAt: 6,
          callId: 3,
          message: 'There is no tool "none". Look for its name in the list of tools.',
        },
        d: {
          ...brief,
          tool: 't',
          connection: 's',
          outcome: 'cancelled',
          startedAt: 7,
          callId: 4,
          ran: 'maybe',
        },
      });
    });
  });
});

describe('close({ drainMs })', () => {
  const CLOSED = { e: '!closed' };
  const STATES = { r: 'ready', z: 'closed' };

  it('refuses new calls, and closes when the last one in flight has ended', () => {
    let ends;
    marbles(({ cold, expectObservable }) => {
      const s = fakeServer({ tools: { t: () => cold('-----(r|)', CALL) } });
      const mcp = createAsyncClient({ connections: { s } });
      ends = eventsOf(mcp, 'call-end');
      at(2, () => mcp.close({ drainMs: 100 }));
      expectObservable(outcome(mcp.callTool('t'))).toBe('-----(r|)');
      expectObservable(outcome(mcp.view().callTool('t')), '---^').toBe('---(e|)', CLOSED);
      expectObservable(states(mcp, 's')).toBe('r----(z|)', STATES);
    });
    expect(ends.map((event) => event.outcome)).to.deep.equal(['result']);
  });

  it('fails what is left after that long, or after a later and shorter drain', () => {
    marbles(({ expectObservable }) => {
      const [one, two] = [1, 2].map(() =>
        createAsyncClient({ connections: { s: fakeServer({ tools: { t: () => NEVER } }) } }),
      );
      at(1, () => [one, two].map((mcp) => mcp.close({ drainMs: 5 })));
      at(3, () => expect(two.close()).to.equal(two.close({ drainMs: 9 })));
      expectObservable(outcome(one.callTool('t'))).toBe('------(e|)', CLOSED);
      expectObservable(outcome(two.callTool('t'))).toBe('---(e|)', CLOSED);
    });
  });

  it('refuses a wrong drainMs, and still serves as a listener', async () => {
    const mcp = createAsyncClient();
    expect(() => mcp.close({ drainMs: -1 })).to.throw('close.drainMs: expected');
    await mcp.close('SIGTERM');
  });
});
