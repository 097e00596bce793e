import { expect } from 'chai';
import { asyncScheduler, throwError } from 'rxjs';
import { createAsyncClient } from '../../src/index.js';
import { fakeServer, fakeTool } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { CALL, now, outcome } from '../support/virtual.js';

describe('fakeServer', () => {
  it('adds no delay, fills in tokens, and records calls', () => {
    let s;
    marbles(({ cold, expectObservable }) => {
      s = fakeServer({ tools: { t: () => cold('p-(r|)', CALL) } });
      const call$ = createAsyncClient({ connections: { s } }).streamTool(
        't',
        { a: 1 },
        { context: { k: 'v' } },
      );
      expectObservable(call$).toBe('p-(r|)', {
        p: { ...CALL.p, progressToken: 'rxmcp-1' },
        r: CALL.r,
      });
    });
    expect(s.calls).to.deep.equal([
      { tool: 't', args: { a: 1 }, meta: { k: 'v', progressToken: 'rxmcp-1' }, cancelled: false },
    ]);
  });

  it('is reconnected without jitter, five times', () => {
    const attempts = [];
    marbles(() => {
      const connect = () => (
        attempts.push(asyncScheduler.now()),
        throwError(() => new Error('down'))
      );
      createAsyncClient({ connections: { s: fakeServer({ connect }) } });
    });
    expect(attempts).to.deep.equal([0, 250, 750, 1750, 3750, 7750]);
  });

  it("turns a script's error into the server's error reply", () => {
    marbles(({ cold, expectObservable }) => {
      const mcp = createAsyncClient({
        connections: { s: fakeServer({ tools: { t: () => cold('-#') } }) },
      });
      expectObservable(outcome(mcp.callTool('t'))).toBe('-(e|)', { e: '!protocol' });
    });
  });

  it('follows hot scripts', () => {
    marbles(({ hot, expectObservable }) => {
      const s = fakeServer({ tools: hot('--a', { a: { t: {} } }) });
      expectObservable(outcome(createAsyncClient({ connections: { s } }).callTool('t'))).toBe(
        '--(t|)',
      );
    });
  });

  it('renders prompts', () => {
    marbles(() => {
      const s = fakeServer({ prompts: { greet: ({ who }) => `Hello, ${who}` } });
      const { messages } = now(
        createAsyncClient({ connections: { s } })
          .connection('s')
          .getPrompt('greet', { who: 'you' }),
      );
      expect(messages).to.deep.equal([
        { role: 'user', content: { type: 'text', text: 'Hello, you' } },
      ]);
    });
  });
});

describe('fakeTool', () => {
  it('records a cancellation', () => {
    let tool;
    marbles(({ cold, expectObservable }) => {
      tool = fakeTool('t', { description: 'd', run: () => cold('---(r|)', CALL) });
      expectObservable(tool.invoke(), '^-!').toBe('');
    });
    expect(tool.definition).to.deep.equal({
      name: 't',
      description: 'd',
      inputSchema: { type: 'object' },
    });
    expect(tool.calls).to.deep.equal([{ tool: 't', args: {}, meta: {}, cancelled: true }]);
  });
});
