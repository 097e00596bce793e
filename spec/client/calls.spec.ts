import { expect } from 'chai';
import { catchError, EMPTY, map, NEVER, of, throwError } from 'rxjs';
import {
  convertContext,
  createAsyncClient,
  filterTools,
  interceptCalls,
  pickKeys,
  prefixTools,
  serverPrefix,
} from '../../src/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, CALL, eventsOf, names, now, outcome } from '../support/virtual.js';

const clientOf = (s, options = {}) => createAsyncClient({ connections: { s }, ...options });
const errorOf = (call$) => now(call$.pipe(catchError((error) => of(error))));

describe('calls', () => {
  it('are cold, give progress before the result, and are cancelled by unsubscribing', () => {
    let s;
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const reply$ = cold('-p-(r|)', CALL);
      const mcp = clientOf((s = fakeServer({ tools: { t: () => reply$ } })));
      const call$ = outcome(mcp.streamTool('t'));
      expectObservable(call$).toBe('            -p-(r|)');
      expectObservable(call$, '-^-!').toBe('    --p');
      expectObservable(outcome(mcp.callTool('t')), '--^').toBe('-----(r|)');
      expectSubscriptions(reply$.subscriptions).toBe(['^--!', '-^-!', '--^--!']);
    });
    expect(s.calls.map(({ cancelled }) => cancelled)).to.deep.equal([false, true, false]);
  });

  it('end on an abort or a close, wherever they are waiting', () => {
    marbles(({ expectObservable }) => {
      const controller = new AbortController();
      const { signal } = controller;
      const mcp = clientOf(fakeServer({ tools: { t: () => NEVER } }));
      const starting = clientOf(fakeServer({ connect: NEVER }));
      at(2, () => controller.abort());
      at(4, () => [mcp.close(), starting.close()]);
      for (const source of [mcp, mcp.view(interceptCalls(() => NEVER)), starting]) {
        expectObservable(outcome(source.callTool('t', {}, { signal }))).toBe('--(e|)', {
          e: '!aborted',
        });
        expectObservable(outcome(source.callTool('t', {}, { signal })), '---^').toBe('---(e|)', {
          e: '!aborted',
        });
        expectObservable(outcome(source.callTool('t'))).toBe('----(e|)', { e: '!closed' });
        expectObservable(outcome(source.callTool('any')), '------^').toBe('------(e|)', {
          e: '!closed',
        });
      }
    });
  });

  it('name the connections that are not ready when the tool is unknown', () => {
    marbles(() => {
      const connections = {
        up: fakeServer(),
        down: fakeServer({ connect: throwError(() => new Error('no')) }),
      };
      const error = errorOf(createAsyncClient({ connections }).callTool('t'));
      expect(error.code).to.equal('unknown-tool');
      expect(error.message).to.equal(
        'There is no tool "t". These connections are not ready: "down" (connecting).',
      );
      expect(error.cause.message).to.equal('Connection "down" could not connect: no');
    });
  });

  it('suggest the name that was meant, from among the tools of the caller', () => {
    marbles(() => {
      const tools = { 'get-file': {} };
      const mcp = createAsyncClient({ connections: { a: fakeServer({ tools }) } });
      const said = (caller, name) => errorOf(caller.callTool(name)).message;
      expect(said(mcp, 'get-file')).to.include('Did you mean "get_file"?');
      expect(said(mcp.connection('a'), 'get_file')).to.include('Did you mean "get-file"?');
      expect(said(mcp.view(prefixTools(serverPrefix())), 'get-file')).to.include('"a_get_file"?');
      expect(said(mcp.view(filterTools(() => false)), 'get-file')).to.not.include('get_file');
      expect(said(mcp, { name: 'get_file' })).to.include("the tool's name first");
    });
  });

  it("refuse the SDK's `timeout`, and options that were not awaited", () => {
    marbles(() => {
      const mcp = createAsyncClient({ connections: { a: fakeServer({ tools: { t: {} } }) } });
      expect(errorOf(mcp.callTool('t', {}, { timeout: 10 })).message).to.include('timeoutMs');
      expect(() => createAsyncClient(Promise.resolve({}))).to.throw('not a promise; await it');
    });
  });

  it('send {} for no arguments, and refuse other values and bad timeouts', () => {
    marbles(() => {
      const s = fakeServer({ tools: { t: {} } });
      const mcp = clientOf(s);
      const outcomes = [[null], [[1]], ['text'], [{}, { timeoutMs: -1 }]].map((rest) =>
        now(outcome(mcp.callTool('t', ...rest))),
      );
      expect(outcomes).to.deep.equal(['t', '!invalid-arguments', '!invalid-arguments', '!config']);
      expect(s.calls.map(({ args }) => args)).to.deep.equal([{}]);
    });
  });

  it('check structured results against the output schema', () => {
    marbles(() => {
      const outputSchema = {
        type: 'object',
        properties: { n: { type: 'number' } },
        required: ['n'],
      };
      const run = (result) => of({ type: 'result', result: { content: [], ...result } });
      const mcp = clientOf(fakeServer({ tools: { t: { outputSchema, run } } }));
      const results = [
        { structuredContent: { n: 1 } },
        { structuredContent: { n: 'x' } },
        {},
        { isError: true },
      ];
      expect(results.map((result) => now(outcome(mcp.callTool('t', result))))).to.deep.equal([
        '{"n":1}',
        '!protocol',
        '!protocol',
        '',
      ]);
    });
  });

  it("keep a caller's progress token, on the wire if it is free and in events always", () => {
    let s;
    marbles(({ cold, expectObservable }) => {
      const mcp = clientOf((s = fakeServer({ tools: { t: () => cold('-p-(r|)', CALL) } })));
      const tokens$ = mcp
        .streamTool('t', {}, { context: { progressToken: 7 } })
        .pipe(map((event) => event.progressToken));
      for (const start of ['^', '-^', '-----^']) {
        expectObservable(tokens$, start).toBe(`${start.slice(0, -1)}-t-(u|)`, {
          t: 7,
          u: undefined,
        });
      }
    });
    expect(s.calls.map(({ meta }) => meta.progressToken)).to.deep.equal([7, 'rxmcp-1', 7]);
  });

  it("run metaConverter last, and keep the protocol's keys and exchange out of _meta", () => {
    marbles(() => {
      const s = fakeServer({ tools: { t: {} } });
      const metaConverter = (context) => ({
        saw: context,
        exchange: 1,
        'io.modelcontextprotocol/protocolVersion': 'x',
        'dev.mcp.x/y': 1,
      });
      const view = clientOf(s, { metaConverter }).view(convertContext(pickKeys('a')));
      view.callTool('t', {}, { context: { a: 1, b: 2, exchange: 3 } }).subscribe();
      expect(s.calls[0].meta).to.deep.equal({ saw: { a: 1 }, progressToken: 'rxmcp-1' });
    });
  });
});

describe('events$', () => {
  it('starts after the factory returns, is plain JSON, and holds no arguments or context', () => {
    const events = [];
    marbles(({ cold }) => {
      const mcp = clientOf(fakeServer({ tools: { 't-1': () => cold('-p(r|)', CALL) } }));
      mcp.events$.subscribe({
        next: (event) => events.push(event),
        complete: () => events.push('end'),
      });
      at(1, () => mcp.callTool('t_1', { secret: 1 }, { context: { secret: 2 } }).subscribe());
      at(9, () => mcp.close());
    });
    const call = { connection: 's', callId: 1, tool: 't_1' };
    const status = (state) => ({
      type: 'status',
      connection: 's',
      status: { state, attempt: 0, warnings: [] },
    });
    expect(JSON.parse(JSON.stringify(events)))
      .to.deep.equal(events)
      .and.deep.equal([
        status('idle'),
        status('connecting'),
        status('ready'),
        {
          type: 'tools',
          connection: 's',
          tools: [{ name: 't_1', definition: { name: 't-1', inputSchema: { type: 'object' } } }],
        },
        { type: 'call-start', ...call },
        { type: 'progress', progress: 1, progressToken: 'rxmcp-1', ...call },
        { type: 'call-end', outcome: 'result', ...call },
        status('closed'),
        'end',
      ]);
  });

  it('says how each call ended', () => {
    let ends;
    marbles(() => {
      const tools = {
        bad: () => of({ type: 'result', result: { content: [], isError: true } }),
        lost: () => EMPTY,
        slow: () => NEVER,
      };
      const mcp = clientOf(fakeServer({ tools }));
      ends = eventsOf(mcp, 'call-end');
      for (const name of Object.keys(tools)) now(outcome(mcp.callTool(name)));
    });
    expect(ends.map(({ outcome, code }) => [outcome, code])).to.deep.equal([
      ['tool-error', undefined],
      ['error', 'interrupted'],
      ['cancelled', undefined],
    ]);
  });
});

describe('a view', () => {
  it('has its own share, and reports each call once, under its own name, to itself and the client', () => {
    let [all, own] = [];
    marbles(() => {
      const mcp = clientOf(fakeServer({ tools: { a: {}, b: {} } }));
      const view = mcp
        .view(filterTools((_, { name }) => name === 'a'))
        .view(prefixTools(serverPrefix()));
      [all, own] = [eventsOf(mcp, 'call-start'), eventsOf(view, 'call-start')];
      expect(now(names(view.tools$))).to.equal('s_a');
      expect(['s_a', 'b'].map((name) => now(outcome(view.callTool(name))))).to.deep.equal([
        'a',
        '!unknown-tool',
      ]);
      mcp.callTool('b').subscribe();
    });
    expect(all.map(({ tool }) => tool)).to.deep.equal(['s_a', 'b']);
    expect(own.map(({ tool }) => tool)).to.deep.equal(['s_a']);
  });

  it('runs its filter once for each list, not for each call', () => {
    marbles(() => {
      let runs = 0;
      const view = clientOf(fakeServer({ tools: { a: {}, b: {} } })).view(
        filterTools(() => ++runs > 0),
      );
      for (let count = 0; count < 5; count++) view.callTool('a').subscribe();
      expect(runs).to.equal(2);
    });
  });

  it('fails closed by itself, and completes with the client', () => {
    marbles(({ expectObservable }) => {
      const mcp = clientOf(fakeServer({ tools: { a: {} } }));
      at(3, () => mcp.close());
      expectObservable(names(mcp.view(map(() => expect.fail())).tools$)).toBe('e--|', { e: '' });
      expectObservable(names(mcp.tools$)).toBe('a--|');
    });
  });
});
