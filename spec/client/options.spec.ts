import { expect } from 'chai';
import { createAsyncClient, McpClientError } from '../../src/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { eventsOf, now, outcome } from '../support/virtual.js';

function problems(options) {
  try {
    createAsyncClient({ initialized: false, ...options });
  } catch (error) {
    expect(error).to.be.instanceOf(McpClientError).with.property('code', 'config');
    return error.message;
  }
  expect.fail('The options were accepted');
}

describe('options', () => {
  it('are refused in one error with every path, and no value', () => {
    const message = problems({
      requestTimeoutMs: 'SECRET',
      connections: {
        a: { command: 'x', args: ['-v', 1], env: { KEY: ['SECRET'] } },
        b: { url: 'SECRET' },
      },
    });
    expect(message.split('\n  ')).to.deep.equal([
      'Invalid options:',
      'requestTimeoutMs: expected a number of milliseconds above 0',
      'connections.a.args.1: expected text',
      'connections.a.env.KEY: expected text',
      'connections.b.url: expected a complete http, https, ws or wss URL',
    ]);
  });

  const url = 'http://127.0.0.1/mcp';
  const one = (s) => ({ connections: { s } });
  const mistakes = [
    [{ requestTimeout: 5 }, 'requestTimeout: no such option; did you mean requestTimeoutMs?'],
    [{ startupWaitMs: NaN }, 'startupWaitMs: expected a number'],
    [{ reconnect: { jitter: 2 } }, 'reconnect.jitter: expected a number from 0 to 1'],
    [{ roots: [{ uri: '/tmp' }] }, 'roots.0.uri: expected a file:// URI'],
    [{ handlers: [() => undefined] }, 'handlers.0: expected what onLogging'],
    [{ connections: [] }, 'connections: expected a plain object'],
    [{ connections: new Map() }, 'connections: expected a plain object'],
    [one(null), 'connections.s: expected an object'],
    [one({}), 'connections.s: expected exactly one of command, url and transport'],
    [one({ url, command: 'x' }), 'connections.s: expected exactly one'],
    [one({ url: 'ws://127.0.0.1', type: 'sse' }), 'connections.s.type: does not go with this url'],
    [one({ url, headers: { A: 'x\r\nB: y' } }), 'connections.s.headers.A: expected one line'],
    [
      one({ url, headers: { AUTHORIZATION: 'x' }, authProvider: { token: () => 't' } }),
      'or authProvider, not both',
    ],
    [one({ transport: {} }), 'connections.s.transport: expected a function'],
    [{ ...one({ url }), customizers: [() => undefined] }, 'customizers.0("s"): expected an object'],
    [
      { ...one({ url }), customizers: [() => expect.fail('oops')] },
      'customizers.0 threw for connection "s": oops',
    ],
  ];
  for (const [options, text] of mistakes)
    it(`say "${text}"`, () => expect(problems(options)).to.include(text));

  it('take undefined for a key that is left out, and emit warnings that came with them', () => {
    let warnings;
    marbles(() => {
      const s = fakeServer({ tools: { t: {} }, requestTimeoutMs: undefined });
      const mcp = createAsyncClient({
        connections: { s },
        name: undefined,
        reconnect: undefined,
        warnings: ['w'],
      });
      warnings = eventsOf(mcp, 'warning');
      expect(now(mcp.tools$)[0].connection.clientInfo).to.deep.equal({
        name: 'rxmcp',
        version: '1.0.0',
        title: 's',
      });
    });
    expect(warnings).to.deep.equal([{ type: 'warning', connection: '*', message: 'w' }]);
  });

  it('go through the customizers in order, for each connection', () => {
    marbles(({ cold, expectObservable }) => {
      const connections = Object.fromEntries(
        ['a', 'b'].map((name) => [name, fakeServer({ tools: { [name]: () => cold('-') } })]),
      );
      const mcp = createAsyncClient({
        connections,
        requestTimeoutMs: 2,
        customizers: [
          (name, spec) =>
            name === 'b'
              ? { ...spec, requestTimeoutMs: spec.requestTimeoutMs + 1, roots: [] }
              : spec,
          (_, spec) => ({ ...spec, requestTimeoutMs: spec.requestTimeoutMs * 2 }),
        ],
      });
      expectObservable(outcome(mcp.callTool('a'))).toBe('----(e|)', { e: '!timeout' });
      expectObservable(outcome(mcp.callTool('b'))).toBe('------(e|)', { e: '!timeout' });
      expect(now(mcp.tools$).map(({ connection }) => connection.clientCapabilities)).to.deep.equal([
        {},
        { roots: { listChanged: true } },
      ]);
    });
  });
});
